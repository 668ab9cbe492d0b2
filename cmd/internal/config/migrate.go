package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/askhook/askhook/cmd/internal/home"
)

// migrated returns older settings as this version reads them. Up to version
// 30, "auto" was the default of verify_on_stop and nobody's choice.
func migrated(settings Settings) Settings {
	if settings.Version < Version {
		settings.Version = Version
		if settings.Agent.VerifyOnStop == VerifyAuto {
			settings.Agent.VerifyOnStop = VerifyOff
		}
	}
	return settings
}

// migrate rewrites the file, which holds the old settings, and keeps a backup.
//
// It needs no lock. The backup and the new text depend only on the bytes that
// were read, and each is put in place by a rename, so commands that start
// together all write the same two files.
func (f settingsFile) migrate(old Settings) error {
	text := migrateText(f.text, f.root)
	if root, err := parse(text); err != nil || !reflect.DeepEqual(decode(root).settings, migrated(old)) {
		return errors.New("its layout is too unusual to edit safely")
	}
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if err := home.ReplaceFile(fmt.Sprintf("%s.v%d.bak", f.path, old.Version), f.raw, info.Mode()); err != nil {
		return err
	}
	return home.ReplaceFile(target, []byte(text), info.Mode())
}

// migrateText edits the text itself, since printing a syntax tree would
// restyle the file.
func migrateText(text string, root node) string {
	text = setValue(text, root.find("_config_version"), strconv.Itoa(Version))
	const off = "verify_on_stop: false"
	agent := root.find("agent")
	verify := agent.value.find("verify_on_stop")
	switch mode, _ := readVerifyMode(verify.value); {
	case verify.line > 0 && (mode == VerifyAuto || verify.value.kind == null):
		return setValue(text, verify, "false")
	case verify.line > 0:
		return text
	case agent.line == 0 && root.flow:
		return addToBraces(text, lineStart(text, root.line), "agent: {"+off+"}")
	case agent.line == 0:
		return strings.TrimSuffix(text, "\n") + "\nagent:\n  " + off + "\n"
	case agent.value.flow:
		return addToBraces(text, afterKey(text, agent), off)
	case agent.value.kind == null && !blankAfterKey(text, agent):
		return setValue(text, agent, "{"+off+"}")
	}
	indent := "  "
	if len(agent.value.entries) > 0 {
		sibling := text[lineStart(text, agent.value.entries[0].line):]
		indent = sibling[:len(sibling)-len(strings.TrimLeft(sibling, " "))]
	}
	text = strings.TrimSuffix(text, "\n") + "\n"
	at := lineStart(text, agent.line+1)
	return text[:at] + indent + off + "\n" + text[at:]
}

// setValue replaces an entry's one-word value, its quotes included.
func setValue(text string, e entry, value string) string {
	from := afterKey(text, e)
	if e.value.kind == scalar {
		from = max(from, lineStart(text, e.value.line))
	}
	start := len(text) - len(strings.TrimLeft(text[from:], " \t"))
	end := len(text)
	if i := strings.IndexAny(text[start:], " \t\n,}#"); i >= 0 {
		end = start + i
	}
	if quote := text[start:min(start+1, len(text))]; quote == `"` || quote == "'" {
		end = start + strings.Index(text[start+1:], quote) + 2
	}
	if start == end { // There was no value.
		return text[:from] + " " + value + text[from:]
	}
	return text[:start] + value + text[end:]
}

// addToBraces adds a pair to the first {…} from the given offset.
func addToBraces(text string, from int, pair string) string {
	at := from + strings.Index(text[from:], "{") + 1
	if !strings.HasPrefix(strings.TrimSpace(text[at:]), "}") {
		pair += ", "
	}
	return text[:at] + pair + text[at:]
}

// afterKey returns the offset that follows an entry's colon.
func afterKey(text string, e entry) int {
	at := lineStart(text, e.line)
	at += max(0, strings.Index(text[at:], e.key))
	return at + strings.Index(text[at:], ":") + 1
}

func blankAfterKey(text string, e entry) bool {
	rest := strings.TrimLeft(text[afterKey(text, e):], " \t")
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}

func lineStart(text string, line int) int {
	at := 0
	for range line - 1 {
		at += strings.Index(text[at:], "\n") + 1
	}
	return at
}

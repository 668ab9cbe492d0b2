package setup

import (
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"github.com/askhook/askhook/cmd/internal/setup/edit"
)

// A Program is the askhook that an agent is to run.
type Program struct {
	// Path is absolute, and should stay the same across upgrades.
	Path string
	// Home is ASKHOOK_HOME where it is not the default. It goes into the MCP
	// server's entry, since some agents give such a server little environment.
	Home string
}

// A target is one program for one agent.
type target struct {
	Program
	agent string
}

// An entry is one thing that askhook adds to a settings file.
type entry struct {
	// path is the list that takes the entry, or the entry's own place.
	path edit.Path
	// add adds the entry and returns a short form of it, for people.
	add func(*edit.Document, target) (string, error)
	// find returns where this entry stands already, whichever askhook it runs.
	find func(*edit.Document, target) []edit.Path
	// command, if set, gives what the entry's "command" should be.
	command func(target) string
	// takesHome says that the entry's "env" names the program's home.
	takesHome bool
}

// hookEntry is a hook for an event. Its template takes the command.
func hookEntry(event, template string) entry {
	list := edit.Path{"hooks", event}
	return entry{
		path:    list,
		command: target.hookCommand,
		add: func(doc *edit.Document, t target) (string, error) {
			for _, command := range commandsIn(doc, list) {
				if strings.Contains(command, t.hookCommand()) {
					return "", nil // The user has wrapped it. A second would ask everything twice.
				}
			}
			return t.hookCommand(), doc.Append(list, fmt.Sprintf(template, edit.Quote(t.hookCommand())))
		},
		find: func(doc *edit.Document, t target) []edit.Path {
			var found []edit.Path
			for hook, command := range commandsIn(doc, list) {
				if t.isAskhook(t.programIn(command)) {
					found = append(found, hook)
				}
			}
			return found
		},
	}
}

// commandsIn yields each hook of an event, in a group or not, with its command.
func commandsIn(doc *edit.Document, list edit.Path) iter.Seq2[edit.Path, string] {
	return func(yield func(edit.Path, string) bool) {
		for _, item := range doc.Children(list) {
			for _, hook := range append(doc.Children(item.To("hooks")), item) {
				if command, ok := doc.Get(hook.To("command")).(string); ok && !yield(hook, command) {
					return
				}
			}
		}
	}
}

// serverEntry is the MCP server, with any more members that the agent needs.
func serverEntry(servers, more string) entry {
	place := edit.Path{servers, "askhook"}
	return entry{
		path:      place,
		command:   func(t target) string { return t.Path },
		takesHome: true,
		add: func(doc *edit.Document, t target) (string, error) {
			if doc.Has(place) {
				return "", nil // The user's own, such as the URL of a team's service.
			}
			members := `"command": ` + edit.Quote(t.Path) + `, "args": ["mcp"]` + more
			if t.Home != "" {
				members += `, "env": {"ASKHOOK_HOME": ` + edit.Quote(t.Home) + `}`
			}
			return quoteWord(t.Path) + " mcp", doc.Set(place, "{"+members+"}")
		},
		find: func(doc *edit.Document, t target) []edit.Path {
			command, _ := doc.Get(place.To("command")).(string)
			if t.isAskhook(command) && reflect.DeepEqual(doc.Get(place.To("args")), []any{"mcp"}) {
				return []edit.Path{place}
			}
			return nil
		},
	}
}

// permissionEntry lets Claude Code call a tool without asking.
func permissionEntry(tool string) entry {
	list := edit.Path{"permissions", "allow"}
	return entry{
		path: list,
		add: func(doc *edit.Document, _ target) (string, error) {
			return tool, doc.Append(list, edit.Quote(tool))
		},
		find: func(doc *edit.Document, _ target) []edit.Path {
			var found []edit.Path
			for _, item := range doc.Children(list) {
				if doc.Get(item) == tool {
					found = append(found, item)
				}
			}
			return found
		},
	}
}

func (t target) hookCommand() string { return quoteWord(t.Path) + " hook " + t.agent }

// programIn undoes hookCommand. For any other command line it returns "".
func (t target) programIn(command string) string {
	word, ok := strings.CutSuffix(command, " hook "+t.agent)
	if !ok {
		return ""
	}
	for _, program := range []string{word, strings.ReplaceAll(strings.Trim(word, `'`), `'\''`, `'`), strings.Trim(word, `"`)} {
		if word == quoteWord(program) || word == `"`+program+`"` {
			return program
		}
	}
	return ""
}

// isAskhook knows this program, and any other by its name, which may carry a
// version or a platform: askhook-1.2, askhook_linux_amd64.
func (t target) isAskhook(program string) bool {
	program = filepath.ToSlash(program)
	suffix, named := strings.CutPrefix(strings.TrimSuffix(path.Base(program), ".exe"), "askhook")
	return program != "" && program == filepath.ToSlash(t.Path) || named && (suffix == "" || strings.ContainsAny(suffix, "0123456789"))
}

// quoteWord makes a path one word of a command line.
func quoteWord(word string) string {
	word = filepath.ToSlash(word) // Git Bash, which runs hooks on Windows, would eat backslashes.
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+:@~"
	switch {
	case strings.Trim(word, plain) == "":
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

package bridge

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"
)

const stateSuffix = ".bridge"

// state is the folder that holds one session's open calls, its open prompts
// and its turn. Each is a file of its own, and all that is needed to match one
// is in its name, so hooks that run at once need no lock.
type state string

func stateFor(sessions, sessionID string) state {
	return state(filepath.Join(sessions, digest(sessionID)+stateSuffix))
}

// digest makes text from an agent fit for a file's name.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// A call identifies one use of a tool. Not every event has its id, and a user
// may change its input on the way, so it takes both to follow one.
type call struct {
	shape string // a digest of the tool and its input
	id    string // a digest of the agent's id for it, if there is one
}

func newCall(id string, shape ...string) call {
	if id == "" {
		return call{shape: digest(shape...)}
	}
	return call{shape: digest(shape...), id: digest(id)}
}

// A markKind says what a mark stands for, and so how long it may last.
type markKind string

const (
	runningCall   markKind = "call"
	turnPrompt    markKind = "prompt"  // ends with the turn, at the latest
	sessionPrompt markKind = "lasting" // ends with the session, at the latest
)

// A mark is a file that stands for something open.
type mark struct {
	kind markKind
	key  string // unique, and in order of creation
	call
}

func newMark(kind markKind, c call) mark { return mark{kind, ulid.Make().String(), c} }

func (m mark) name() string { return strings.Join([]string{m.key, string(m.kind), m.shape, m.id}, ".") }

func parseMark(name string) (mark, bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 4 || strings.ContainsAny(name, `/\`) {
		return mark{}, false
	}
	return mark{markKind(parts[1]), parts[0], call{parts[2], parts[3]}}, true
}

// marks returns the marks of the given kinds, oldest first.
func (s state) marks(kinds ...markKind) []mark {
	entries, _ := os.ReadDir(string(s)) // No folder, no marks.
	var marks []mark
	for _, entry := range entries {
		if m, ok := parseMark(entry.Name()); ok && slices.Contains(kinds, m.kind) {
			marks = append(marks, m)
		}
	}
	return marks
}

func (s state) path(name string) string { return filepath.Join(string(s), name) }

func (s state) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// create writes a file, and fails with [fs.ErrExist] if it is there already.
func (s state) create(name string, content any) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(content), file.Close())
}

// load reports whether the file is there and whole.
func (s state) load(name string, content any) bool {
	text, err := os.ReadFile(s.path(name))
	return err == nil && json.Unmarshal(text, content) == nil
}

// remove reports whether this process was the one to remove the file.
func (s state) remove(name string) bool { return os.Remove(s.path(name)) == nil }

// clear removes the marks of the given kinds and counts them.
func (s state) clear(kinds ...markKind) (removed int) {
	for _, m := range s.marks(kinds...) {
		if s.remove(m.name()) {
			removed++
		}
	}
	return removed
}

// pruneStates removes the state of sessions that have been quiet for longer than age.
func pruneStates(sessions string, age time.Duration) error {
	entries, _ := os.ReadDir(sessions)
	var failures []error
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), stateSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			failures = append(failures, os.RemoveAll(filepath.Join(sessions, entry.Name())))
		}
	}
	return errors.Join(failures...)
}

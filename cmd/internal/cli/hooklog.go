package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/askhook/askhook/cmd/internal/home"
)

// maxHookLog is the size at which the log replaces its one older copy.
const maxHookLog = 512 << 10

// A hookLog is the path of the file in which hooks, which have no terminal, say
// what went wrong. Any number of processes may write to it at once.
type hookLog string

func hookLogIn(dir home.Dir) hookLog { return hookLog(dir.Path("logs", "hook.log")) }

// hookLogger touches no file until there is something to log.
func hookLogger(dir home.Dir) *slog.Logger {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(home.Getenv("LOG_LEVEL"))) // A bad name leaves the level alone.
	return slog.New(slog.NewJSONHandler(hookLogIn(dir), &slog.HandlerOptions{Level: level}))
}

func (l hookLog) Write(line []byte) (int, error) {
	path := string(l)
	if info, err := os.Stat(path); err == nil && info.Size() > maxHookLog {
		_ = os.Rename(path, path+".1") // Another hook may just have done it.
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(line)
	return n, errors.Join(err, file.Close())
}

// A hookProblem is one warning or error in the log.
type hookProblem struct {
	Time              time.Time
	Level             slog.Level
	Msg, Agent, Error string
}

// problemsSince returns the later problems, oldest first.
func (l hookLog) problemsSince(since time.Time) []hookProblem {
	var problems []hookProblem
	for _, path := range []string{string(l) + ".1", string(l)} {
		text, _ := os.ReadFile(path) // No log, no problems.
		for line := range bytes.Lines(text) {
			var p hookProblem
			if json.Unmarshal(line, &p) == nil && p.Level >= slog.LevelWarn && p.Time.After(since) {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// lastEventFile is an empty file whose time is that of an agent's latest event.
func lastEventFile(dir home.Dir, agent string) string {
	return dir.Path("logs", "last-event-"+agent)
}

func noteHookEvent(dir home.Dir, agent string) error {
	path, now := lastEventFile(dir, agent), time.Now()
	if os.Chtimes(path, now, now) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

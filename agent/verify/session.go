// Package verify decides whether an agent's turn may finish. It keeps a ledger
// of a session's edits and checks, nudges a turn that changed code without a
// fresh passing check (verify-on-stop), and then consults the pre_verify hooks.
//
// All state is on disk, so the calls of one session may come from one
// long-lived process or from many short ones at once.
package verify

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/askhook/askhook/agent/verify/internal/evidence"
	"github.com/askhook/askhook/openapi/display"
)

// How much text a record keeps.
const (
	maxCommandBytes = 500
	maxOutputBytes  = 1500
	maxEchoBytes    = 200
)

// Session is one conversation's evidence. It is safe for concurrent use.
type Session struct {
	ledger   ledger
	settings Settings
}

// Open returns the session whose ledger is in dir. It touches no file, and
// there is nothing to close.
func Open(dir, sessionID string, settings Settings) *Session {
	return &Session{ledger: ledgerFor(dir, sessionID), settings: settings}
}

// BeginTurn starts a turn with no changed paths, and resets the counts of nudges. Evidence
// carries over. Some agents report the message that continued a turn as a new
// prompt; such a prompt starts nothing.
func (s *Session) BeginTurn(prompt string) error {
	records, err := s.ledger.read()
	if err != nil {
		return err
	}
	t := currentTurn(records)
	if len(t.changed) == 0 || (t.lastSent != "" && strings.Contains(prompt, t.lastSent)) {
		return nil
	}
	return s.ledger.append(record{Type: turnRecord})
}

// EndTurn closes the turn, however it ended, and returns the paths that it
// changed, sorted and unique.
func (s *Session) EndTurn() ([]string, error) {
	records, err := s.ledger.read()
	changed := currentTurn(records).changed
	if len(changed) == 0 {
		return []string{}, err
	}
	return changed, s.ledger.append(record{Type: turnRecord})
}

// RecordEdit notes that a file tool wrote, moved or deleted these files. A
// relative path is taken from the process's working directory.
func (s *Session) RecordEdit(paths ...string) error {
	var records []record
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return fmt.Errorf("record an edit: %w", err)
		}
		records = append(records, record{Type: editRecord, Path: path, Workspace: workspaceOf(path)})
	}
	return s.ledger.append(records...)
}

// Run is a shell command that has finished.
type Run struct {
	Command  string
	Dir      string // where it started
	ExitCode int
	Output   string
	// Mark, taken when the command started, keeps a check from covering an edit made while it ran.
	Mark Mark
	// Started does the same without a Mark, unless the clock is set back meanwhile.
	Started time.Time
}

// A Mark is a point in a session's evidence, which no change of the clock moves.
// It may be stored, and used by another process. Zero is no mark.
type Mark int64

// Mark returns the present point, for [Run.Mark].
func (s *Session) Mark() Mark { return s.ledger.end() }

// RecordRun notes what a command proves, which is usually nothing. Leave out a
// command that is still running, or whose exit code is unknown.
func (s *Session) RecordRun(run Run) error {
	dir, err := filepath.Abs(run.Dir)
	if err != nil {
		return fmt.Errorf("record a command: %w", err)
	}
	proof := evidence.Read(run.Command, dir, s.settings.Commands)
	checks, output := proof.Passed, ""
	if run.ExitCode != 0 {
		checks, output = proof.Failed, trimmedTail(run.Output, maxOutputBytes)
	}
	if run.Mark == 0 && run.Started.IsZero() {
		run.Mark = s.Mark()
	}
	var records []record
	for _, check := range checks {
		records = append(records, record{
			Type: checkRecord, Time: run.Started, Mark: run.Mark, Path: check.Dir, Workspace: workspaceOf(check.Dir),
			Kind: check.Kind, Command: trimmedHead(run.Command, maxCommandBytes), ExitCode: &run.ExitCode, Text: output,
		})
	}
	return s.ledger.append(records...)
}

func trimmedHead(text string, limit int) string {
	return display.Head(strings.ToValidUTF8(strings.TrimSpace(text), ""), limit, utf8.RuneLen)
}

func trimmedTail(text string, limit int) string {
	text = strings.TrimSpace(text)
	return strings.ToValidUTF8(text[max(0, len(text)-limit):], "")
}

package verify

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/askhook/askhook/agent/verify/internal/evidence"
)

// turn is what a ledger says of the turn in progress.
type turn struct {
	changed  []string // sorted and unique
	nudges   int      // by verify-on-stop
	rounds   int      // by pre_verify
	lastSent string   // how the last of those messages began
}

func currentTurn(records []record) turn {
	var t turn
	for _, r := range records {
		switch r.Type {
		case turnRecord:
			t = turn{}
		case editRecord:
			t.changed = append(t.changed, r.Path)
		case nudgeRecord:
			t.nudges++
			t.lastSent = r.Text
		case roundRecord:
			t.rounds++
			t.lastSent = r.Text
		}
	}
	slices.Sort(t.changed)
	t.changed = slices.Compact(t.changed)
	return t
}

// state sums up a workspace's evidence.
type state string

const (
	passed     state = "passed"
	unverified state = "unverified"
	stale      state = "stale"
	failed     state = "failed"
)

// standing is what a ledger says of one workspace.
type standing struct {
	root     string
	changed  []string // code changed in this turn
	lastEdit time.Time
	lastRun  map[evidence.Kind]record
	fresh    bool // a check has passed since the last code edit
}

func (s *standing) state() state {
	switch {
	case len(s.failures()) > 0:
		return failed
	case s.fresh:
		return passed
	case len(s.lastRun) > 0:
		return stale
	}
	return unverified
}

func (s *standing) failures() []record {
	var failures []record
	for _, kind := range evidence.Kinds() {
		if run, ok := s.lastRun[kind]; ok && *run.ExitCode != 0 {
			failures = append(failures, run)
		}
	}
	return failures
}

// add notes a check. Checks may run at once and end in any order, so a pass
// answers only for the edits and the failures that came before its start.
func (s *standing) add(run record) {
	last, ran := s.lastRun[run.Kind]
	if *run.ExitCode == 0 && ran && *last.ExitCode != 0 && run.Time.Before(last.Time) {
		return
	}
	s.lastRun[run.Kind] = run
	s.fresh = s.fresh || *run.ExitCode == 0 && !run.Time.Before(s.lastEdit)
}

// unproven returns the workspaces whose code changed in the current turn and
// that do not pass, in the order that the session met them.
func unproven(records []record) []*standing {
	var all standings
	now := workspaces{}
	for _, r := range records {
		switch {
		case r.Type == turnRecord:
			for _, s := range all {
				s.changed = nil
			}
		case r.Type == damagedRecord: // It may have been an edit, or a failure.
			for _, s := range all {
				s.fresh = false
			}
		case r.Type == editRecord && !isProse(r.Path):
			s := all.of(now.of(filepath.Dir(r.Path), r.Workspace))
			s.changed, s.lastEdit, s.fresh = append(s.changed, r.Path), r.Time, false
		case r.Type == checkRecord:
			all.of(now.of(r.Path, r.Workspace)).add(r)
		}
	}
	for _, s := range all {
		slices.Sort(s.changed)
		s.changed = slices.Compact(s.changed)
	}
	return slices.DeleteFunc(all, func(s *standing) bool {
		return s.root == "" || len(s.changed) == 0 || s.state() == passed
	})
}

// workspaces remembers which workspace each folder is in.
type workspaces map[string]string

// of returns the workspace that dir is in by now, since a new project's first
// files come before its go.mod or its .git. One that is gone keeps its records.
func (w workspaces) of(dir, recorded string) string {
	if _, known := w[dir]; !known {
		w[dir] = recorded
		if recorded == "" || has(recorded, ".") {
			w[dir] = workspaceOf(dir)
		}
	}
	return w[dir]
}

type standings []*standing

// of finds or adds a workspace's standing.
func (all *standings) of(root string) *standing {
	for _, s := range *all {
		if s.root == root {
			return s
		}
	}
	s := &standing{root: root, lastRun: map[evidence.Kind]record{}}
	*all = append(*all, s)
	return s
}

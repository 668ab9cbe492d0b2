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
	for _, kind := range []evidence.Kind{evidence.Test, evidence.Lint, evidence.Build} {
		if run, ok := s.lastRun[kind]; ok && *run.ExitCode != 0 {
			failures = append(failures, run)
		}
	}
	return failures
}

// unproven returns the workspaces whose code changed in the current turn and
// that do not pass, in the order that the session met them.
func unproven(records []record) []*standing {
	var all standings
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
			s := all.of(r.Workspace, filepath.Dir(r.Path))
			s.changed, s.lastEdit, s.fresh = append(s.changed, r.Path), r.Time, false
		case r.Type == checkRecord:
			s := all.of(r.Workspace, r.Path)
			s.lastRun[r.Kind] = r
			s.fresh = s.fresh || *r.ExitCode == 0 && !r.Time.Before(s.lastEdit)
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

type standings []*standing

// of finds or adds a workspace's standing. A folder that was in none may be
// by now: a new project's first file often comes before its go.mod.
func (all *standings) of(root, dir string) *standing {
	if root == "" {
		root = workspaceOf(dir)
	}
	for _, s := range *all {
		if s.root == root {
			return s
		}
	}
	s := &standing{root: root, lastRun: map[evidence.Kind]record{}}
	*all = append(*all, s)
	return s
}

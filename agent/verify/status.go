package verify

import (
	"path/filepath"
	"slices"

	"github.com/askhook/askhook/agent/verify/internal/evidence"
)

// turn is what a ledger says of the turn in progress.
type turn struct {
	changed  []string // sorted and unique
	nudges   int      // by verify-on-stop
	rounds   int      // by pre_verify
	lastSent string   // the start of the last message that continued the turn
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

// workspaceStatus is what a ledger says of one workspace.
type workspaceStatus struct {
	root     string
	changed  []string // code changed in this turn
	lastEdit record
	lastRun  map[evidence.Kind]record
	fresh    bool // a check has passed since the last code edit
}

func (s *workspaceStatus) state() state {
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

func (s *workspaceStatus) failures() []record {
	var failures []record
	for _, kind := range evidence.Kinds() {
		if run, ok := s.lastRun[kind]; ok && *run.ExitCode != 0 {
			failures = append(failures, run)
		}
	}
	return failures
}

// add notes a check. Checks may run at once and end in any order, so a pass
// covers only the edits and the failures that came before its start.
func (s *workspaceStatus) add(run record) {
	last, ran := s.lastRun[run.Kind]
	if *run.ExitCode == 0 && ran && *last.ExitCode != 0 && !run.startedAfter(last) {
		return
	}
	s.lastRun[run.Kind] = run
	s.fresh = s.fresh || (*run.ExitCode == 0 && run.startedAfter(s.lastEdit))
}

// unproven returns the workspaces whose code changed in the current turn and
// that do not pass, in the order of their first records.
func unproven(records []record) []*workspaceStatus {
	var all statusList
	roots := workspaceCache{}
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
			s := all.of(roots.of(filepath.Dir(r.Path), r.Workspace))
			s.changed, s.lastEdit, s.fresh = append(s.changed, r.Path), r, false
		case r.Type == checkRecord:
			all.of(roots.of(r.Path, r.Workspace)).add(r)
		}
	}
	for _, s := range all {
		slices.Sort(s.changed)
		s.changed = slices.Compact(s.changed)
	}
	return slices.DeleteFunc(all, func(s *workspaceStatus) bool {
		return s.root == "" || len(s.changed) == 0 || s.state() == passed
	})
}

// workspaceCache remembers which workspace each folder is in.
type workspaceCache map[string]string

// of looks up dir's workspace again, and does not trust the recorded one: a new project's
// first files are written before its go.mod or .git exists. The recorded one stays only if it was deleted.
func (w workspaceCache) of(dir, recorded string) string {
	if _, known := w[dir]; !known {
		w[dir] = recorded
		if recorded == "" || has(recorded, ".") {
			w[dir] = workspaceOf(dir)
		}
	}
	return w[dir]
}

type statusList []*workspaceStatus

// of finds or adds a workspace's status.
func (all *statusList) of(root string) *workspaceStatus {
	for _, s := range *all {
		if s.root == root {
			return s
		}
	}
	s := &workspaceStatus{root: root, lastRun: map[evidence.Kind]record{}}
	*all = append(*all, s)
	return s
}

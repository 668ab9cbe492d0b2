package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/askhook/askhook/agent/hooks"
)

// maxStopNudges is how often verify-on-stop may continue one turn. pre_verify has a limit of its own.
const maxStopNudges = 2

// Finish is called each time the model tries to finish a turn. Verify-on-stop
// goes first, and the pre_verify gates run only if it has nothing to say.
//
// The caller gives the event's Origin and FinalResponse, and Finish fills in
// the rest. An empty Platform means [Surface]. If the verdict has a Message,
// send it to the model as one user message and call Finish again after its
// reply. If not, or after an error, finish and call [Session.EndTurn].
func (s *Session) Finish(ctx context.Context, event hooks.Verify, gates *hooks.Registry) (hooks.Verdict, error) {
	records, err := s.ledger.read()
	t := currentTurn(records)
	if len(t.changed) == 0 {
		return hooks.Verdict{}, err
	}
	event.Platform = cmp.Or(event.Platform, Surface())

	if t.nudges < maxStopNudges && s.settings.verifiesOnStop(event.Platform) {
		if workspaces := unproven(records); len(workspaces) > 0 {
			return s.recordVerdict(nudgeRecord, hooks.Verdict{Message: nudge(workspaces, s.settings)})
		}
	}
	if t.rounds >= s.settings.MaxNudges {
		return hooks.Verdict{}, nil
	}
	inWorkspace := func(path string) bool { return workspaceOf(path) != "" }
	event.Attempt, event.ChangedPaths = t.rounds, t.changed
	event.Coding = isCoding(event.Platform) && (inWorkspace(event.Cwd) || slices.ContainsFunc(t.changed, inWorkspace))
	return s.recordVerdict(roundRecord, gates.PreVerify(ctx, event))
}

// recordVerdict records a verdict that continues the turn. If that fails, the turn
// finishes instead: the records are what keeps it from being continued for ever.
func (s *Session) recordVerdict(as recordType, verdict hooks.Verdict) (hooks.Verdict, error) {
	if verdict.Message == "" {
		return verdict, nil
	}
	if err := s.ledger.append(record{Type: as, Text: trimmedHead(verdict.Message, maxEchoBytes)}); err != nil {
		return hooks.Verdict{Notice: verdict.Notice}, err
	}
	return verdict, nil
}

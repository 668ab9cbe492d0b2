package bridge

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
	"github.com/askhook/askhook/openapi"
)

// The files of a session's state that are no marks.
const (
	turnFile      = "turn"
	continuedFile = "continued" // a gate has just sent the turn back
	responseFile  = "response"  // the final response, where it comes before the turn's end
	endedFile     = "ended"
)

const (
	keepSessionsFor = 30 * 24 * time.Hour
	// maxResponse keeps an event within the service's limit on a body.
	maxResponse = 100_000
)

// A turn is the one that a session is in.
type turn struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
}

func (e *event) startSession(ctx context.Context, reason string) error {
	if reason == "compact" { // The same session goes on, perhaps within a turn.
		return nil
	}
	e.state.remove(endedFile)
	e.hooks.Observe(ctx, hooks.SessionStart{Origin: e.origin, Reason: reason})
	return errors.Join(verify.Prune(e.config.Sessions, keepSessionsFor), pruneStates(e.config.Sessions, keepSessionsFor))
}

func (e *event) endSession(ctx context.Context, reason string) error {
	e.forgetTurn()
	e.state.clear(runningCall, turnPrompt, sessionPrompt)
	// Gemini CLI reports one end three times.
	err := e.state.create(endedFile, nil)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	e.withdraw(ctx, openapi.ReasonInterrupted)
	e.hooks.Observe(ctx, hooks.SessionEnd{Origin: e.origin, Reason: reason})
	return err
}

// beginTurn handles a prompt. One with the id of the running turn was typed
// into that turn, which goes on.
func (e *event) beginTurn(ctx context.Context, id string) error {
	var running turn
	if e.state.load(turnFile, &running) && running.ID == id {
		return nil
	}
	e.forgetTurn()
	e.state.remove(endedFile)
	if e.state.clear(turnPrompt) > 0 {
		e.withdraw(ctx, openapi.ReasonInterrupted)
	}
	started := turn{ID: cmp.Or(id, ulid.Make().String()), Started: time.Now()}
	return errors.Join(e.evidence.BeginTurn(e.Prompt), e.state.create(turnFile, started))
}

// finishTurn handles the model's try to finish. A gate may send it back.
func (e *event) finishTurn(ctx context.Context, id, response string) *reply {
	e.closePrompts(ctx)
	verdict, err := e.evidence.Finish(ctx, hooks.Verify{Origin: e.origin, FinalResponse: shorten(response, maxResponse)}, e.hooks)
	e.note("turn not verified", err)
	if ctx.Err() != nil { // The user interrupted, and that event ends the turn.
		return nil
	}
	if verdict.Notice != "" {
		e.log.Warn(verdict.Notice)
	}
	if err == nil && verdict.Message != "" {
		return &reply{Decision: "block", Reason: verdict.Message, SystemMessage: verdict.Notice}
	}
	e.reportTurn(ctx, hooks.TurnEnd{TurnID: id, FinalResponse: response, Outcome: hooks.Completed})
	if verdict.Notice != "" {
		return &reply{SystemMessage: verdict.Notice}
	}
	return nil
}

// endTurn ends a turn that no gate can continue.
func (e *event) endTurn(ctx context.Context, end hooks.TurnEnd) {
	e.closePrompts(ctx)
	e.reportTurn(ctx, end)
}

func (e *event) closePrompts(ctx context.Context) {
	e.state.clear(runningCall, turnPrompt)
	e.withdraw(ctx, openapi.ReasonInterrupted)
}

func (e *event) reportTurn(ctx context.Context, end hooks.TurnEnd) {
	var running turn
	if e.state.load(turnFile, &running) {
		end.TurnID, end.DurationMS = cmp.Or(end.TurnID, running.ID), time.Since(running.Started).Milliseconds()
	}
	e.forgetTurn()
	changed, err := e.evidence.EndTurn()
	e.note("changed paths not read", err)
	end.Origin, end.ChangedPaths, end.FinalResponse = e.origin, changed, shorten(end.FinalResponse, maxResponse)
	e.hooks.Observe(ctx, end)
}

func (e *event) forgetTurn() {
	for _, name := range []string{turnFile, continuedFile, responseFile} {
		e.state.remove(name)
	}
}

package bridge

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/openapi"
)

// A start is where and when a tool call began.
type start struct {
	Dir  string    `json:"dir"`
	Time time.Time `json:"time"`
}

// toolCall identifies the call that a payload of Claude Code or Codex is about.
func (e *event) toolCall() call {
	input := fields[map[string]any](e.Input)
	// These come and go between the events of one call to an agent's own tool.
	// To an MCP tool they are arguments like any other.
	if !strings.HasPrefix(e.Tool, "mcp__") {
		for _, key := range []string{"description", "answers", "annotations", "plan", "planFilePath"} {
			delete(input, key)
		}
	}
	canonical, _ := json.Marshal(input) // It was decoded from JSON.
	return newCall(e.CallID, e.Subagent, e.Tool, string(canonical))
}

func (e *event) beginCall(c call) error {
	return e.state.create(newMark(runningCall, c).name(), start{Dir: e.Cwd, Time: time.Now()})
}

// identify adds the id that a request for permission lacks. It is that of the
// latest call of the same shape that has no prompt yet.
func (e *event) identify(c call) call {
	prompts := e.state.marks(turnPrompt, sessionPrompt)
	for _, m := range slices.Backward(e.state.marks(runningCall)) {
		if m.shape == c.shape && !slices.ContainsFunc(prompts, func(p mark) bool { return p.call == m.call }) {
			return m.call
		}
	}
	return c
}

// endCall records what a finished call proves, and then withdraws its prompt.
// It uses the network only if there was one.
func (e *event) endCall(ctx context.Context, c call, record func(start) error) error {
	began := start{Dir: e.Cwd}
	if running, ok := find(e.state.marks(runningCall), c, func(mark) bool { return c.id == "" }); ok {
		e.state.load(running.name(), &began)
		e.state.remove(running.name())
	}
	err := record(began)
	// A call does not end a prompt that is known to be its twin's.
	prompt, ok := find(e.state.marks(turnPrompt, sessionPrompt), c, func(m mark) bool { return c.id == "" || m.id == "" })
	if ok && e.state.remove(prompt.name()) {
		e.withdraw(ctx, openapi.ReasonAnsweredElsewhere)
	}
	return err
}

// find returns the mark with the call's id, or else the oldest with its shape
// that may stand in for it.
func find(marks []mark, c call, mayStandIn func(mark) bool) (mark, bool) {
	i := slices.IndexFunc(marks, func(m mark) bool { return c.id != "" && m.id == c.id })
	if i < 0 {
		i = slices.IndexFunc(marks, func(m mark) bool { return m.shape == c.shape && mayStandIn(m) })
	}
	if i < 0 {
		return mark{}, false
	}
	return marks[i], true
}

// provesNothing is the record of a call that neither edits nor checks.
func provesNothing(start) error { return nil }

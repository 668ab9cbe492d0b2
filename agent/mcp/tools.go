package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

const (
	// leaseSeconds retires the question of a client that has vanished. One that
	// comes back later with clarify_wait has it asked again.
	leaseSeconds     = 30 * 60
	progressInterval = 10 * time.Second
)

// tools runs the calls of one transport.
type tools struct {
	Server
	serving context.Context // once it ends, calls return and leave their questions open
	waiters chan struct{}   // holds a token for each waiting call

	mu   sync.Mutex
	open map[string]bool // questions returned as pending; kept over stdio only
}

func (t *tools) clarify(ctx context.Context, request mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
	var arguments struct {
		Question    string          `json:"question"`
		Choices     json.RawMessage `json:"choices"`
		MultiSelect json.RawMessage `json:"multi_select"`
	}
	if request.BindArguments(&arguments) != nil {
		return mcpgo.NewToolResultError(`The arguments must be an object whose "question" is a string.`), nil //nolint:nilerr // The model can mend this.
	}
	multiSelect, _ := hooks.ParseBool(strings.Trim(string(arguments.MultiSelect), `"`))
	pending, err := t.Asker.Post(ctx, clarify.From(originOf(ctx, request, t.Origin), openapi.NewQuestion{
		Question: arguments.Question, Choices: arguments.Choices, MultiSelect: multiSelect,
		Ref: request.Header.Get(refHeader), LeaseSeconds: leaseSeconds,
	}))
	switch {
	case errors.Is(err, clarify.ErrNobody):
		return mcpgo.NewToolResultErrorf("The question was not asked: %v. Do not guess an answer: ask the user in your reply instead.", err), nil
	case err != nil:
		return mcpgo.NewToolResultErrorf("The question was not asked: %v", err), nil
	}
	return t.await(ctx, request, pending)
}

func (t *tools) clarifyWait(ctx context.Context, request mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
	id := strings.TrimSpace(request.GetString("id", ""))
	if id == "" {
		return mcpgo.NewToolResultError(`"id" is missing. Give the id that clarify returned.`), nil
	}
	pending, err := t.Asker.Resume(ctx, id)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Code == "not_found" {
		return mcpgo.NewToolResultErrorf("There is no question %q. Give the id that clarify returned.", id), nil
	}
	if err != nil {
		return mcpgo.NewToolResultErrorf("Could not %v. The question may still be open. Do not guess an answer: call clarify_wait again, or ask the user in your reply.", err), nil
	}
	if pending.Result().Kind == openapi.KindApproval {
		return mcpgo.NewToolResultErrorf("%q is not a question that clarify asked. Give the id that clarify returned.", id), nil
	}
	// Reading an outcome again must not tell the hooks again.
	if result := pending.Result(); result.Status != openapi.QuestionPending && result.CancelReason != openapi.ReasonAbandoned && !t.isOpen(id) {
		return toolResult(result)
	}
	return t.await(ctx, request, pending)
}

// await waits as long as a call may. If the client gives the call up first,
// the question is withdrawn.
func (t *tools) await(ctx context.Context, request mcpgo.CallToolRequest, pending *clarify.Pending) (*mcpgo.CallToolResult, error) {
	result, err := t.wait(ctx, request, pending)
	if ctx.Err() != nil && t.serving.Err() == nil {
		result = pending.Withdraw(ctx, openapi.ReasonInterrupted)
	}
	t.track(result)
	if err != nil {
		return mcpgo.NewToolResultErrorf("Could not %v. Do not guess an answer: ask the user in your reply instead.", err), nil
	}
	return toolResult(result)
}

func (t *tools) wait(ctx context.Context, request mcpgo.CallToolRequest, pending *clarify.Pending) (clarify.Result, error) {
	select {
	case t.waiters <- struct{}{}:
		defer func() { <-t.waiters }()
	default:
		return pending.Result(), nil
	}
	var progress sync.WaitGroup
	defer progress.Wait()
	ctx, cancel := context.WithTimeout(ctx, t.Wait)
	defer cancel()
	defer context.AfterFunc(t.serving, cancel)()

	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil && pending.Result().Status == openapi.QuestionPending {
		progress.Go(func() { reportProgress(ctx, meta.ProgressToken) })
	}
	result, err := pending.Wait(ctx)
	if ctx.Err() != nil {
		err = nil
	}
	return result, err
}

func (t *tools) isOpen(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id]
}

func (t *tools) track(result clarify.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, result.ID)
	if t.open != nil && result.Status == openapi.QuestionPending {
		t.open[result.ID] = true
	}
}

// reportProgress keeps a client's idle timer from ending the call.
func reportProgress(ctx context.Context, token mcpgo.ProgressToken) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for beat := 1; ; beat++ {
		// A client that misses one loses nothing.
		_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, string(mcpgo.MethodNotificationProgress),
			map[string]any{"progressToken": token, "progress": beat, "message": "Waiting for the user to answer"})
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// toolResult gives the result both as structure and as text. Some clients show
// the model only one of them, so the next step is in both.
func toolResult(result clarify.Result) (*mcpgo.CallToolResult, error) {
	encoded, err := result.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("encode question %s: %w", result.ID, err)
	}
	next := result.Advice()
	if result.Status == openapi.QuestionPending {
		next += " The question stays open: call clarify_wait with this id to keep waiting."
	}
	if next != "" {
		encoded = fmt.Appendf(encoded[:len(encoded)-1], `,"next_step":%q}`, next)
	}
	return mcpgo.NewToolResultStructured(json.RawMessage(encoded), string(encoded)), nil
}

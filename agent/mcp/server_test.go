package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

func TestAnAnswerReachesTheClient(t *testing.T) {
	eachClient(t, func(r *serverRig, connect func() *client.Client) {
		c := connect()
		var progressed atomic.Bool
		c.OnNotification(func(n mcpgo.JSONRPCNotification) {
			if n.Method == "notifications/progress" && n.Params.AdditionalFields["progressToken"] == "beat" {
				progressed.Store(true)
			}
		})
		call := start(r.Context(), c, "clarify", `{"question": "Which?", "choices": [" a ", "", {"label": "b", "description": "B"}, 4], "multi_select": "true"}`)
		question := r.awaitPending(1)[0]
		if question.Agent != "gemini" || question.Cwd != "/work/shop" || question.SessionID == "" || question.Descriptions[1] != "B" {
			r.Errorf("asked %+v", question)
		}
		eventually(r.T, "progress", progressed.Load)
		r.answer(question.ID, openapi.NewAnswer{Choices: []string{"a", "4"}})

		want := `{"id":"` + question.ID + `","question":"Which?","choices_offered":["a","b","4"],"status":"answered","user_response":["a","4"]}`
		if got := <-call; got.failed || got.text != want || string(got.UserResponse) != `["a","4"]` {
			r.Errorf("got %+v, want %s", got, want)
		}
	})
}

func TestALongWaitReturnsPendingAndTheQuestionStaysOpen(t *testing.T) {
	eachClient(t, func(r *serverRig, connect func() *client.Client) {
		r.server.Wait = 50 * time.Millisecond
		c := connect()
		got := <-start(r.Context(), c, "clarify", `{"question": "Which?"}`)
		wait := `{"id": "` + got.ID + `"}`
		for _, got := range []reply{got, <-start(r.Context(), c, "clarify_wait", wait)} {
			if got.failed || got.Status != "pending" || string(got.UserResponse) != "null" || !strings.Contains(got.NextStep, "clarify_wait") || !strings.Contains(got.text, "clarify_wait") {
				r.Fatalf("got %+v", got)
			}
		}
		r.answer(r.awaitPending(1)[0].ID, openapi.NewAnswer{Text: "That one"})
		if got := <-start(r.Context(), c, "clarify_wait", wait); got.Status != "answered" || string(got.UserResponse) != `"That one"` {
			r.Errorf("got %+v", got)
		}
	})
}

func TestACancelledCallWithdrawsItsQuestion(t *testing.T) {
	eachClient(t, func(r *serverRig, connect func() *client.Client) {
		ctx, cancel := context.WithCancel(r.Context())
		start(ctx, connect(), "clarify", `{"question": "Which?"}`)
		r.awaitPending(1)
		cancel()
		r.awaitPending(0)
	})
}

func TestAClientThatLeavesTakesItsPendingQuestionsAlong(t *testing.T) {
	r := newServerRig(t)
	r.server.Wait = time.Millisecond
	c := r.connect("stdio")
	<-start(t.Context(), c, "clarify", `{"question": "Which?"}`)
	r.awaitPending(1)
	c.Close()
	r.awaitPending(0)
}

func TestADismissalIsNoAnswer(t *testing.T) {
	r := newServerRig(t)
	call := start(t.Context(), r.connect("http"), "clarify", `{"question": "Drop the table?", "choices": ["Yes"]}`)
	must(r.admin.CancelQuestionWithResponse(t.Context(), r.awaitPending(1)[0].ID, openapi.Cancellation{Reason: openapi.ReasonDismissed}))(t)
	if got := <-call; got.Status != "cancelled" || string(got.UserResponse) != "null" || !strings.Contains(got.NextStep, "Do not guess") {
		t.Errorf("got %+v", got)
	}
}

func TestAMalformedCallSaysWhyAndAsksNothing(t *testing.T) {
	r := newServerRig(t)
	c := r.connect("http")
	for _, bad := range [][3]string{
		{"clarify", `{}`, "blank"},
		{"clarify", `{"question": " "}`, "blank"},
		{"clarify", `{"question": 4}`, "string"},
		{"clarify", `{"question": "Which?", "choices": "a, b"}`, "list"},
		{"clarify", `{"question": "` + strings.Repeat("x", 8001) + `"}`, "question"},
		{"clarify_wait", `{}`, "missing"},
		{"clarify_wait", `{"id": "qst_none"}`, "no question"},
	} {
		if got := <-start(t.Context(), c, bad[0], bad[1]); !got.failed || !strings.Contains(got.text, bad[2]) {
			t.Errorf("%s %.60s gave %+v, want an error with %q", bad[0], bad[1], got, bad[2])
		}
	}
	if events := must(r.admin.ListEventsWithResponse(t.Context(), &openapi.ListEventsParams{}))(t).JSON200.Items; len(events) > 0 {
		t.Errorf("fired %v", events)
	}
}

func TestMoreCallsThanWorkersStallNothing(t *testing.T) {
	const calls = stdioWorkers + 20
	r := newServerRig(t)
	c := r.connect("stdio legacy")
	var started []<-chan reply
	for i := range calls {
		started = append(started, start(t.Context(), c, "clarify", fmt.Sprintf(`{"question": "%d"}`, i)))
	}
	for _, question := range slices.Backward(r.awaitPending(calls)) {
		r.answer(question.ID, openapi.NewAnswer{Text: question.Question})
	}
	for i, call := range started {
		got := <-call
		if got.Status == "pending" {
			got = <-start(t.Context(), c, "clarify_wait", `{"id": "`+got.ID+`"}`)
		}
		if string(got.UserResponse) != fmt.Sprintf(`"%d"`, i) {
			t.Errorf("call %d got %+v", i, got)
		}
	}
}

// listener counts the events of questions.
type listener struct{ asked, resolved atomic.Int32 }

func (*listener) ID() string { return "listener" }

func (l *listener) Register(r *hooks.Registrar) error {
	r.OnClarify(func(context.Context, hooks.Clarify) error { l.asked.Add(1); return nil })
	r.OnClarifyResolved(func(context.Context, hooks.ClarifyResolved) error { l.resolved.Add(1); return nil })
	return nil
}

func TestHooksHearOfAQuestionOnceHoweverOftenItIsAwaited(t *testing.T) {
	r, heard := newServerRig(t), &listener{}
	r.server.Wait, r.server.Asker.Hooks = time.Millisecond, hooks.New(hooks.Config{Plugins: []hooks.Plugin{heard}})
	c := r.connect("stdio")
	id := (<-start(t.Context(), c, "clarify", `{"question": "Which?"}`)).ID
	for i := range 3 {
		if i == 1 {
			r.answer(id, openapi.NewAnswer{Text: "This"})
		}
		<-start(t.Context(), c, "clarify_wait", `{"id": "`+id+`"}`)
	}
	r.server.Asker.Hooks.Wait(t.Context())
	if heard.asked.Load() != 1 || heard.resolved.Load() != 1 {
		t.Errorf("on_clarify fired %d times, and on_clarify_resolved %d", heard.asked.Load(), heard.resolved.Load())
	}
}

func TestALapsedQuestionIsAskedAgainWhenItsClientReturns(t *testing.T) {
	r := newServerRig(t)
	r.server.Wait = time.Millisecond
	lapsed := (<-start(t.Context(), r.connect("http"), "clarify", `{"question": "Which database?"}`)).ID
	r.server.Wait = time.Hour
	must(r.admin.CancelQuestionWithResponse(t.Context(), lapsed, openapi.Cancellation{Reason: openapi.ReasonAbandoned}))(t)

	waiting := start(t.Context(), r.connect("http"), "clarify_wait", `{"id": "`+lapsed+`"}`)
	again := r.awaitPending(1)[0]
	r.answer(again.ID, openapi.NewAnswer{Text: "SQLite"})
	if got := <-waiting; got.ID != again.ID || again.Question != "Which database?" || string(got.UserResponse) != `"SQLite"` {
		t.Errorf("got %+v", got)
	}
}

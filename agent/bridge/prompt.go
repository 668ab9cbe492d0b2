package bridge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/openapi"
)

const (
	// refPrefix and a mark's key make a question's ref. The prefix tells the
	// bridge's questions from others of the same session, such as the MCP tool's.
	refPrefix = "hook:"
	// leaseSeconds is how long a question outlives a waiter that was killed.
	leaseSeconds = 10
	// watchInterval is how often a waiter checks that it is still wanted.
	watchInterval = time.Second
)

// notify shows a prompt that only the agent's own dialog can answer. Nothing
// waits for it, so it has the default timeout in place of a lease.
func (e *event) notify(ctx context.Context, m mark, questions []openapi.NewQuestion) error {
	questions, _ = fitAll(questions)
	for i := range questions {
		questions[i].TerminalOnly = true
	}
	_, err := e.post(ctx, m, questions)
	return err
}

// post asks a prompt's questions and does not wait.
func (e *event) post(ctx context.Context, m mark, questions []openapi.NewQuestion) ([]*clarify.Pending, error) {
	if err := e.open(m, questions); err != nil {
		return nil, err
	}
	pending, err := e.asker.PostAll(ctx, questions)
	if err != nil {
		e.state.remove(m.name())
	}
	return pending, err
}

// ask asks a prompt's questions and waits. It returns nothing unless each is
// answered. A prompt that is too large to show whole only notifies.
func (e *event) ask(ctx context.Context, m mark, questions []openapi.NewQuestion) ([]clarify.Result, error) {
	questions, whole := fitAll(questions)
	if !whole {
		return nil, e.notify(ctx, m, questions)
	}
	if err := e.open(m, questions); err != nil {
		return nil, err
	}
	defer e.state.remove(m.name())
	ctx, stop := whileWanted(ctx, func() bool { return e.state.has(m.name()) && !readerGone(e.output) })
	defer stop()

	results, err := e.asker.AskAll(ctx, questions)
	if errors.Is(err, context.Canceled) {
		return nil, nil
	}
	if err != nil || slices.ContainsFunc(results, func(r clarify.Result) bool { return r.Responses() == nil }) {
		return nil, err
	}
	return results, nil
}

// open leaves a prompt's mark, and ties its questions to the mark and the session.
func (e *event) open(m mark, questions []openapi.NewQuestion) error {
	if len(questions) == 0 {
		return errors.New("the tool's input holds no question")
	}
	for i, q := range questions {
		q.Ref = refPrefix + m.key
		if !q.TerminalOnly {
			q.TimeoutSeconds, q.LeaseSeconds = new(0), leaseSeconds
		}
		questions[i] = clarify.From(e.origin, q)
	}
	return e.state.create(m.name(), nil)
}

// whileWanted returns a context that ends once wanted reports false. A waiter
// usually hears of a withdrawal from the service, but that may be down.
func whileWanted(ctx context.Context, wanted func() bool) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer cancel()
		for ctx.Err() == nil && wanted() {
			select {
			case <-ctx.Done():
			case <-time.After(watchInterval):
			}
		}
	}()
	return ctx, func() { cancel(); <-done }
}

// withdraw cancels each of the session's questions whose mark is gone. It goes
// by what the service lists, because a question that is asked again gets a new
// id, and so that it makes up for an earlier try that found the service down.
func (e *event) withdraw(ctx context.Context, reason string) {
	questions, err := e.pendingQuestions(ctx)
	e.note("prompts not withdrawn", err)
	open := e.state.marks(turnPrompt, sessionPrompt)
	for _, q := range questions {
		key, ours := strings.CutPrefix(q.Ref, refPrefix)
		if !ours || q.SessionID != e.origin.SessionID || slices.ContainsFunc(open, func(m mark) bool { return m.key == key }) {
			continue
		}
		asker := e.asker
		if !q.TerminalOnly { // Its waiter tells the local hooks.
			asker = &clarify.Asker{Service: asker.Service, ServiceTimeout: patience, Logger: e.log}
		}
		pending, err := asker.Resume(ctx, q.ID)
		if err != nil {
			e.note("prompt not withdrawn", err)
			continue
		}
		pending.Withdraw(ctx, reason)
	}
}

func (e *event) pendingQuestions(ctx context.Context) ([]openapi.Question, error) {
	if e.asker.Service == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var questions []openapi.Question
	params := openapi.ListQuestionsParams{Status: openapi.QuestionPending, SessionID: e.origin.SessionID}
	for {
		page, err := e.asker.Service.ListQuestionsWithResponse(ctx, &params)
		if err != nil || page.JSON200 == nil {
			return questions, err
		}
		questions = append(questions, page.JSON200.Items...)
		if page.JSON200.NextCursor == nil {
			return questions, nil
		}
		params.Cursor = *page.JSON200.NextCursor
	}
}

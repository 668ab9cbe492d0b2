package clarify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/askhook/askhook/openapi"
)

// A Pending is a question that has been asked. It is for one goroutine at a time.
type Pending struct {
	asker    *Asker
	question openapi.Question
	stored   bool     // the service has it, under question.ID
	posting  *posting // a request that the service may or may not have got
	reported bool     // the hooks know how it ended
}

// Result returns the question as it was last seen. Its ID changes if the
// question has to be asked again.
func (p *Pending) Result() Result { return Result(p.question) }

// Wait returns once the question is settled. It holds the question's lease, and
// asks again if that ran out. If ctx ends first, it returns the pending result
// with ctx's error, and the question stays open.
func (p *Pending) Wait(ctx context.Context) (Result, error) {
	return p.wait(ctx, p.asker.nextTurn())
}

// Withdraw cancels the question, even if ctx has ended. If it was settled
// first, the result says how.
func (p *Pending) Withdraw(ctx context.Context, reason string) Result {
	if p.question.Status == openapi.QuestionPending {
		p.cancel(ctx, reason)
	}
	return p.report(context.WithoutCancel(ctx))
}

type typed struct {
	answer openapi.NewAnswer
	err    error
}

func (p *Pending) wait(ctx context.Context, t turn) (Result, error) {
	racing, stop := context.WithCancel(ctx)
	defer stop()

	var (
		prompter sync.WaitGroup
		terminal typed
	)
	shown, offline := p.question, p.asker.Service == nil
	prompter.Go(func() {
		terminal = p.asker.prompt(racing, t, shown)
		if terminal.err == nil || offline {
			stop()
		}
	})
	err := p.watch(racing)
	if err != nil && racing.Err() == nil && p.asker.Terminal != nil {
		p.asker.logger().Warn("the service lost the question, so only the terminal shows it", "error", err)
		if p.awaitExpiry(racing, &prompter) {
			err = nil
		}
	}
	stop()
	prompter.Wait()

	switch {
	case err == nil:
	case terminal.err == nil:
		if err := p.answerHere(ctx, terminal.answer); err != nil {
			return p.Result(), err
		}
	case ctx.Err() != nil:
		return p.Result(), ctx.Err()
	case offline:
		p.settle(openapi.QuestionCancelled, openapi.ReasonDismissed)
	default:
		return p.Result(), fmt.Errorf("wait for question %s: %w", p.question.ID, err)
	}
	return p.report(ctx), nil
}

// awaitExpiry waits for the prompt alone, and reports whether the question expired first.
func (p *Pending) awaitExpiry(ctx context.Context, prompter *sync.WaitGroup) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		prompter.Wait()
		cancel()
	}()
	return p.expire(ctx) == nil
}

// expire waits out the question's time here, for want of a service to do it.
func (p *Pending) expire(ctx context.Context) error {
	var expired <-chan time.Time
	if p.question.ExpiresAt != nil {
		expired = time.After(time.Until(*p.question.ExpiresAt))
	}
	select {
	case <-expired:
		p.settle(openapi.QuestionExpired, "")
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *Asker) prompt(ctx context.Context, t turn, q openapi.Question) typed {
	defer t.pass()
	if a.Terminal == nil || q.Status != openapi.QuestionPending {
		return typed{err: io.EOF}
	}
	select {
	case <-t.ready:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return typed{err: ctx.Err()}
	}
	answer, err := a.Terminal(ctx, q)
	return typed{answer, err}
}

// answerHere lets the terminal's answer stand, unless the service has another.
func (p *Pending) answerHere(ctx context.Context, answer openapi.NewAnswer) error {
	if lost := p.cancel(ctx, openapi.ReasonAnsweredElsewhere); lost {
		return errors.New("someone else answered first, but the service went away before that answer could be read")
	}
	if p.question.Status != openapi.QuestionAnswered {
		p.settle(openapi.QuestionAnswered, "")
		p.question.Answer = &openapi.Answer{
			Choices: append([]string{}, answer.Choices...), Text: answer.Text,
			By: openapi.Answerer{Kind: "terminal", Name: "terminal"},
		}
	}
	return nil
}

func (p *Pending) settle(status openapi.QuestionStatus, reason string) {
	p.question.Status, p.question.CancelReason, p.question.ResolvedAt = status, reason, new(time.Now().UTC())
}

func (p *Pending) report(ctx context.Context) Result {
	if !p.reported {
		p.reported = true
		p.asker.Hooks.Observe(ctx, eventFor(p.question))
	}
	return p.Result()
}

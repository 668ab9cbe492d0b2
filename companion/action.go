package companion

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/companion/internal/dialog"
	"github.com/askhook/askhook/companion/internal/notifier"
	"github.com/askhook/askhook/companion/internal/prompt"
	"github.com/askhook/askhook/openapi"
)

const (
	dialogWidth, dialogLines = 70, 10

	notSent = "Your answer was not sent"
)

// typing is a free-text answer in the making.
type typing struct {
	stop  func() // closes the dialog
	open  bool
	draft string // what was typed but could not be sent
}

func (d *desk) pressed(ctx context.Context, press notifier.Press) {
	if q, ok := d.pending(press.Action.QuestionID); ok && press.Action.Verb == prompt.Choose && press.Unsure {
		d.fail(notSent, errors.New("the notifications moved as you clicked, so check the question and answer again"))
		d.notifier.Apply(d.planner.Again(q)...)
		return
	}
	d.do(ctx, press.Action)
}

func (d *desk) do(ctx context.Context, action prompt.Action) {
	switch action.Verb {
	case 0:
	case prompt.Open:
		d.openPage(ctx, action.QuestionID)
	case prompt.Pause:
		d.state.Paused = true
	case prompt.PauseHour:
		// By the wall clock, which goes on while the machine sleeps.
		d.state.Paused, d.state.PausedUntil = true, time.Now().Round(0).Add(time.Hour)
	case prompt.Resume:
		d.state.Paused, d.state.PausedUntil = false, time.Time{}
	case prompt.Quit:
		d.quit()
	default:
		d.doToQuestion(ctx, action)
	}
}

func (d *desk) doToQuestion(ctx context.Context, action prompt.Action) {
	q, ok := d.pending(action.QuestionID)
	if !ok {
		d.fail(notSent, errors.New("the question is no longer waiting"))
		return
	}
	switch action.Verb {
	case prompt.Choose:
		d.answer(ctx, q, openapi.NewAnswer{Choices: []string{q.Choices[action.Choice]}})
	case prompt.Tick:
		d.state.Slots.Tick(action)
	case prompt.Send:
		d.answer(ctx, q, openapi.NewAnswer{Choices: d.state.Slots.Ticked(q.ID)})
	case prompt.Type:
		d.askForText(ctx, q)
	case prompt.Dismiss:
		d.dismiss(ctx, q)
	}
}

func (d *desk) pending(id string) (openapi.Question, bool) {
	if i := slices.IndexFunc(d.state.Pending, prompt.Is(id)); i >= 0 {
		return d.state.Pending[i], true
	}
	return openapi.Question{}, false
}

func (d *desk) answer(ctx context.Context, q openapi.Question, answer openapi.NewAnswer) {
	d.settle(ctx, q, notSent, func(ctx context.Context) error {
		_, err := d.Client.AnswerQuestionWithResponse(ctx, q.ID, answer) // The same answer twice is harmless.
		return err
	})
}

func (d *desk) dismiss(ctx context.Context, q openapi.Question) {
	d.settle(ctx, q, "The question was not dismissed", func(ctx context.Context) error {
		_, err := d.Client.CancelQuestionWithResponse(ctx, q.ID, openapi.Cancellation{Reason: openapi.ReasonDismissed})
		if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Code == "cancelled" {
			return nil
		}
		return err
	})
}

// settle sends a request that ends a question, which is greyed out meanwhile.
func (d *desk) settle(ctx context.Context, q openapi.Question, failure string, request func(context.Context) error) {
	d.state.Slots.Hold(q.ID)
	d.errand(ctx, func() func() {
		err := persist(ctx, request)
		d.feed.Refresh()
		if err == nil {
			return func() { d.state.Failure = "" }
		}
		return func() {
			d.state.Slots.Release(q.ID)
			d.fail(failure, err)
			if unreachable(err) {
				d.notifier.Apply(d.planner.Again(q)...)
			}
		}
	})
}

// askForText opens the system's dialog, or the page for what does not suit one.
func (d *desk) askForText(ctx context.Context, q openapi.Question) {
	lines, whole := prompt.Wrap(q.Question, dialogWidth, dialogLines)
	if !whole || q.Detail != "" || prompt.HasCompany(q, d.state.Pending) {
		d.openPage(ctx, q.ID)
		return
	}
	t := cmp.Or(d.typing[q.ID], &typing{})
	if t.open {
		return
	}
	dialogCtx, stop := context.WithCancel(ctx)
	t.open, t.stop, d.typing[q.ID] = true, stop, t
	request := dialog.Request{Title: cmp.Or(prompt.Source(q.Agent, q.Cwd), "askhook"), Text: strings.Join(lines, "\n"), Draft: t.draft}

	d.errand(ctx, func() func() {
		defer stop()
		text, err := dialog.Ask(dialogCtx, request)
		return func() {
			t.open = false
			if err != nil {
				d.Logger.Debug("there is no dialog, so the page opens", "error", err)
				d.openPage(ctx, q.ID)
			} else if text != "" {
				t.draft = text
				d.answer(ctx, q, openapi.NewAnswer{Choices: d.state.Slots.Ticked(q.ID), Text: text})
			}
		}
	})
}

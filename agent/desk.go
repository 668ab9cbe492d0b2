package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/openapi"
)

// A desk is where a session's own messages find its questions and answer them.
type desk interface {
	// pending returns the questions that a message can answer, oldest first.
	pending(ctx context.Context, sessionID string) ([]openapi.Question, error)
	// answer reports false if the question was settled first.
	answer(ctx context.Context, id string, answer openapi.NewAnswer) (bool, error)
}

// answer takes text for the answer to a pending question, if there is one.
// Plain text settles an approval only at a prompt that shows it.
func (s *Session) answer(ctx context.Context, text string) (receipt openapi.MessageReceipt, answered bool, err error) {
	question, found, err := s.oldest(ctx, openapi.KindQuestion)
	if !found && !s.onGateway() {
		question, found, err = s.oldest(ctx, openapi.KindApproval)
	}
	if err != nil || !found {
		return receipt, false, err
	}
	answer, err := clarify.ParseAnswer(question, text)
	if err != nil {
		return receipt, false, refusal(http.StatusUnprocessableEntity, "invalid_request", err.Error())
	}
	answered, err = s.desk.answer(ctx, question.ID, answer)
	return openapi.MessageReceipt{Status: openapi.MessageAnswered}, answered, err
}

func (s *Session) oldest(ctx context.Context, kind openapi.QuestionKind) (openapi.Question, bool, error) {
	pending, err := s.desk.pending(ctx, s.ID())
	for _, question := range pending {
		if question.Kind == kind {
			return question, true, nil
		}
	}
	return openapi.Question{}, false, err
}

// A promptDesk holds the one question that a terminal shows.
type promptDesk struct {
	show func(openapi.Question)

	mu    sync.Mutex
	shown []openapi.Question // none or one
	typed chan openapi.NewAnswer
	// withdrawn is when an approval was last settled elsewhere.
	withdrawn time.Time
}

// strayAllow is how long after that an Allow may still have been meant for it.
const strayAllow = 2 * time.Second

// ask is a [clarify.Terminal].
func (d *promptDesk) ask(ctx context.Context, question openapi.Question) (openapi.NewAnswer, error) {
	typed := make(chan openapi.NewAnswer, 1)
	d.put([]openapi.Question{question}, typed)
	defer d.put(nil, nil)
	d.show(question)
	select {
	case answer := <-typed:
		return answer, nil
	case <-ctx.Done():
		if question.Kind == openapi.KindApproval {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.withdrawn = time.Now()
		}
		return openapi.NewAnswer{}, ctx.Err()
	}
}

func (d *promptDesk) put(shown []openapi.Question, typed chan openapi.NewAnswer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shown, d.typed = shown, typed
}

func (d *promptDesk) pending(context.Context, string) ([]openapi.Question, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.shown, nil
}

func (d *promptDesk) answer(_ context.Context, id string, answer openapi.NewAnswer) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.shown) == 0 || d.shown[0].ID != id {
		return false, nil
	}
	if d.shown[0].Kind == openapi.KindApproval && slices.Contains(answer.Choices, openapi.Allow) && time.Since(d.withdrawn) < strayAllow {
		return false, refusal(http.StatusConflict, "already_answered", "The approval before this one was just settled elsewhere. Read this one, and answer again.")
	}
	d.shown = nil
	d.typed <- answer
	return true, nil
}

// A serviceDesk answers through the service, as any other responder does.
type serviceDesk struct {
	client *openapi.ClientWithResponses
}

func (d serviceDesk) pending(ctx context.Context, sessionID string) ([]openapi.Question, error) {
	reply, err := d.client.ListQuestionsWithResponse(ctx, &openapi.ListQuestionsParams{Status: openapi.QuestionPending, SessionID: sessionID})
	if err != nil {
		return nil, fmt.Errorf("list the questions of session %s: %w", sessionID, err)
	}
	return reply.JSON200.Items, nil
}

func (d serviceDesk) answer(ctx context.Context, id string, answer openapi.NewAnswer) (bool, error) {
	_, err := d.client.AnswerQuestionWithResponse(ctx, id, answer)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Status == http.StatusConflict {
		return false, nil
	}
	return err == nil, err
}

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

// A responder lets a session's incoming messages answer its pending questions.
type responder interface {
	// pending returns the questions that a message can answer, oldest first.
	pending(ctx context.Context, sessionID string) ([]openapi.Question, error)
	// answer reports false if the question was settled first.
	answer(ctx context.Context, id string, answer openapi.NewAnswer) (bool, error)
}

// answer uses text as the answer to the oldest pending question, if there is one.
// Plain text settles an approval only in a terminal, where the approval is on show.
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
		return receipt, false, problem(http.StatusUnprocessableEntity, "invalid_request", err.Error())
	}
	answered, err = s.responder.answer(ctx, question.ID, answer)
	return openapi.MessageReceipt{Status: openapi.MessageAnswered}, answered, err
}

func (s *Session) oldest(ctx context.Context, kind openapi.QuestionKind) (openapi.Question, bool, error) {
	pending, err := s.responder.pending(ctx, s.ID())
	for _, question := range pending {
		if question.Kind == kind {
			return question, true, nil
		}
	}
	return openapi.Question{}, false, err
}

// A terminalResponder holds the one question that a terminal shows.
type terminalResponder struct {
	show func(openapi.Question)

	mu    sync.Mutex
	shown []openapi.Question // none or one
	typed chan openapi.NewAnswer
	// withdrawn is when an approval was last settled elsewhere.
	withdrawn time.Time
}

// allowCooldown is how long an Allow is refused after an approval was settled
// elsewhere. The person may have typed it for that approval, and not for the next.
const allowCooldown = 2 * time.Second

// ask is a [clarify.Terminal].
func (r *terminalResponder) ask(ctx context.Context, question openapi.Question) (openapi.NewAnswer, error) {
	typed := make(chan openapi.NewAnswer, 1)
	r.put([]openapi.Question{question}, typed)
	defer r.put(nil, nil)
	r.show(question)
	select {
	case answer := <-typed:
		return answer, nil
	case <-ctx.Done():
		if question.Kind == openapi.KindApproval {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.withdrawn = time.Now()
		}
		return openapi.NewAnswer{}, ctx.Err()
	}
}

func (r *terminalResponder) put(shown []openapi.Question, typed chan openapi.NewAnswer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shown, r.typed = shown, typed
}

func (r *terminalResponder) pending(context.Context, string) ([]openapi.Question, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shown, nil
}

func (r *terminalResponder) answer(_ context.Context, id string, answer openapi.NewAnswer) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.shown) == 0 || r.shown[0].ID != id {
		return false, nil
	}
	if r.shown[0].Kind == openapi.KindApproval && slices.Contains(answer.Choices, openapi.Allow) && time.Since(r.withdrawn) < allowCooldown {
		return false, problem(http.StatusConflict, "already_answered", "The approval before this one was just settled elsewhere. Read this one, and answer again.")
	}
	r.shown = nil
	r.typed <- answer
	return true, nil
}

// A serviceResponder answers through the service, for the gateway.
type serviceResponder struct {
	client *openapi.ClientWithResponses
}

func (r serviceResponder) pending(ctx context.Context, sessionID string) ([]openapi.Question, error) {
	reply, err := r.client.ListQuestionsWithResponse(ctx, &openapi.ListQuestionsParams{Status: openapi.QuestionPending, SessionID: sessionID})
	if err != nil {
		return nil, fmt.Errorf("list the questions of session %s: %w", sessionID, err)
	}
	return reply.JSON200.Items, nil
}

func (r serviceResponder) answer(ctx context.Context, id string, answer openapi.NewAnswer) (bool, error) {
	_, err := r.client.AnswerQuestionWithResponse(ctx, id, answer)
	if refused, ok := errors.AsType[*openapi.Problem](err); ok && refused.Status == http.StatusConflict {
		return false, nil
	}
	return err == nil, err
}

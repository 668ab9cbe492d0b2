// Package inbox keeps the questions: it takes them, settles each exactly once,
// and wakes those who wait.
package inbox

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

const maxPending = 10_000

// An Inbox holds the questions of one store.
type Inbox struct {
	store   *store.Store
	log     *slog.Logger
	baseURL string
	linkKey []byte

	settledUpTo int64 // the last event whose waiters Run has woken
	mu          sync.Mutex
	waiters     map[string]*waiters // by question
}

// Open returns an inbox, and starts every lease afresh. Answer links begin with baseURL.
func Open(ctx context.Context, s *store.Store, baseURL string, log *slog.Logger) (*Inbox, error) {
	in := &Inbox{store: s, log: log, baseURL: baseURL, waiters: map[string]*waiters{}}
	in.settledUpTo, _ = s.Watch(store.EventsTopic)
	err := s.Write(ctx, func(tx *store.Tx) (err error) {
		tx.DeleteStaleHolds()
		tx.RestartLeases()
		in.linkKey, err = tx.Secret("answer_links")
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the inbox: %w", err)
	}
	return in, nil
}

// Ask stores a question with its event and deliveries. If it is refused, nothing is stored or
// sent.
func (in *Inbox) Ask(ctx context.Context, request openapi.NewQuestion, key store.IdempotencyKey) (openapi.Question, error) {
	q, err := newQuestion(request, store.NewID("qst"), store.Now())
	if err != nil {
		return q, err
	}
	var id string
	err = in.store.Write(ctx, func(tx *store.Tx) (err error) {
		id, err = tx.Idempotent(key, func() (string, error) {
			if tx.PendingQuestions() >= maxPending {
				return "", problem.New(http.StatusTooManyRequests, "too_many_questions",
					"%d questions are pending already. Answer or cancel some first.", maxPending)
			}
			asked, _ := eventTypes(q)
			tx.AddQuestion(q, asked)
			return q.ID, nil
		})
		return err
	})
	if err != nil || id == q.ID {
		return q, err
	}
	return in.Question(ctx, id)
}

// Question returns a question as it stands.
func (in *Inbox) Question(ctx context.Context, id string) (openapi.Question, error) {
	stored, err := in.store.Question(ctx, id)
	return stored.Question, problem.OrNotFound(err, "question", id)
}

// Answer settles a question. The first answer wins; later ones are a conflict.
// A nil error means that the answer is on disk.
func (in *Inbox) Answer(ctx context.Context, id string, answer openapi.NewAnswer, by openapi.Answerer) (openapi.Question, error) {
	return in.transition(ctx, id, func(q openapi.Question, now time.Time) (openapi.Question, error) {
		return answered(q, answer, by, now)
	})
}

// Cancel settles a question with no answer.
func (in *Inbox) Cancel(ctx context.Context, id, reason string) (openapi.Question, error) {
	return in.transition(ctx, id, func(q openapi.Question, now time.Time) (openapi.Question, error) {
		return cancelled(q, reason, now)
	})
}

// transition applies a step of the state machine. If the question's timeout has passed, it
// expires first, even if Run has not noticed that yet. Only Run ends a lease.
func (in *Inbox) transition(ctx context.Context, id string, step func(openapi.Question, time.Time) (openapi.Question, error)) (openapi.Question, error) {
	var q openapi.Question
	var refusal error
	err := in.store.Write(ctx, func(tx *store.Tx) error {
		stored, err := tx.Question(id)
		if err != nil {
			return problem.OrNotFound(err, "question", id)
		}
		// A refusal is returned outside the write, so that an expiry found here is still stored.
		q, refusal = step(applyExpiry(stored.Question, tx.Now), tx.Now)
		if q.Status != stored.Status {
			settle(tx, q)
		}
		return nil
	})
	if err != nil {
		return q, err
	}
	return q, refusal
}

func settle(tx *store.Tx, q openapi.Question) {
	_, resolved := eventTypes(q)
	tx.SettleQuestion(q, resolved)
}

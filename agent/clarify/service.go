package clarify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/askhook/askhook/openapi"
)

const (
	longPoll      = 30 * time.Second
	retryInterval = 500 * time.Millisecond
)

// A posting is a request to ask. Sending it twice stores one question.
type posting struct {
	key    string
	kind   openapi.QuestionKind
	fields map[string]json.RawMessage
}

func newPosting(q openapi.Question) (*posting, error) {
	p := &posting{key: rand.Text(), kind: q.Kind}
	body, err := json.Marshal(requestFor(q, time.Now()))
	if err != nil {
		return nil, &openapi.Problem{Status: http.StatusBadRequest, Code: "invalid_request", Detail: "metadata is not valid JSON."}
	}
	return p, json.Unmarshal(body, &p.fields)
}

// post asks the service, without any fields that it turns out not to know.
func (p *Pending) post(ctx context.Context) (err error) {
	if p.posting == nil {
		if p.posting, err = newPosting(p.question); err != nil {
			return err
		}
	}
	for {
		body, _ := json.Marshal(p.posting.fields) // they were decoded from JSON
		params := &openapi.AskParams{IdempotencyKey: p.posting.key}
		reply, err := p.asker.Service.AskWithBodyWithResponse(ctx, params, "application/json", bytes.NewReader(body))
		if err != nil {
			if p.posting.dropRefused(err) {
				continue
			}
			return err
		}
		if reply.JSON201 == nil {
			return fmt.Errorf("the service replied %s", reply.Status())
		}
		p.question.ID, p.stored, p.posting = reply.JSON201.ID, true, nil
		return nil
	}
}

// fetch learns how the question stands, waiting for as long as it stays pending.
func (p *Pending) fetch(ctx context.Context, wait time.Duration) error {
	reply, err := p.asker.Service.GetQuestionWithResponse(ctx, p.question.ID, &openapi.GetQuestionParams{Wait: int(wait.Seconds())})
	if err != nil {
		return err
	}
	if reply.JSON200 == nil {
		return fmt.Errorf("the service replied %s", reply.Status())
	}
	stored := *reply.JSON200
	if p.question.Question == "" { // resumed by its id alone
		p.question = stored
	}
	p.question.Status, p.question.CancelReason = stored.Status, stored.CancelReason
	p.question.Answer, p.question.ResolvedAt = stored.Answer, stored.ResolvedAt
	return nil
}

// watch returns nil once the question is settled. It gives up only when ctx
// ends, or on a refusal that trying again cannot cure.
func (p *Pending) watch(ctx context.Context) error {
	if p.asker.Service == nil && p.question.Status == openapi.QuestionPending {
		return p.expire(ctx)
	}
	for {
		if p.question.CancelReason == openapi.ReasonAbandoned && p.question.LeaseSeconds > 0 {
			p.reopen()
		}
		if p.question.Status != openapi.QuestionPending {
			return nil
		}
		pause := time.After(retryInterval)
		err := p.poll(ctx)
		switch {
		case err == nil && p.question.Status != openapi.QuestionPending && p.question.CancelReason != openapi.ReasonAbandoned:
			continue
		case ctx.Err() != nil:
			return ctx.Err()
		case hasCode(err, "not_found") && p.stored: // the store was replaced
			p.reopen()
		case err != nil && !transient(err):
			return err
		case err != nil && p.question.ExpiresAt != nil && time.Now().After(*p.question.ExpiresAt):
			p.settle(openapi.QuestionExpired, "")
			return nil
		}
		select {
		case <-pause:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// poll makes sure that the service has the question, and waits for it once.
func (p *Pending) poll(ctx context.Context) error {
	wait := longPoll
	if p.question.ExpiresAt != nil {
		wait = min(wait, max(0, time.Until(*p.question.ExpiresAt))+2*time.Second)
	}
	ctx, cancel := context.WithTimeout(ctx, wait+p.asker.serviceTimeout())
	defer cancel()
	if !p.stored {
		if err := p.post(ctx); err != nil {
			return err
		}
	}
	return p.fetch(ctx, wait)
}

func (p *Pending) reopen() {
	p.stored = false
	p.question.Status, p.question.CancelReason, p.question.ResolvedAt = openapi.QuestionPending, "", nil
}

// cancel settles the question here, and in the service if that can be reached.
// If the service had settled it already, that outcome is kept. It reports
// whether an answer won that could not be read.
func (p *Pending) cancel(ctx context.Context, reason string) (lost bool) {
	ctx = context.WithoutCancel(ctx)
	p.settle(openapi.QuestionCancelled, reason)
	if !p.stored {
		return false
	}
	err := p.asker.insist(ctx, func(ctx context.Context) error {
		_, err := p.asker.Service.CancelQuestionWithResponse(ctx, p.question.ID, openapi.Cancellation{Reason: reason})
		return err
	})
	switch {
	case hasCode(err, "already_answered"):
		return p.asker.insist(ctx, func(ctx context.Context) error { return p.fetch(ctx, 0) }) != nil
	case hasCode(err, "expired"):
		p.settle(openapi.QuestionExpired, "")
	case err != nil && !hasCode(err, "cancelled"):
		p.asker.logger().Warn("question not withdrawn", "id", p.question.ID, "error", err)
	}
	return false
}

// insist repeats a call that met a passing fault, within the service's time to
// acknowledge. It does not wait for a service that is not there at all, but it
// does for one that went away with the request, which it may have stored.
func (a *Asker) insist(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, a.serviceTimeout())
	defer cancel()
	// The error cannot tell: net/http silently dials again for a repeatable request.
	var reached atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { reached.Store(true) }})
	for {
		err := call(ctx)
		if err == nil || !transient(err) || absent(err) && !reached.Load() {
			return err
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return err
		}
	}
}

func (a *Asker) serviceTimeout() time.Duration {
	return cmp.Or(a.ServiceTimeout, defaultServiceTimeout)
}

func hasCode(err error, code string) bool {
	problem, ok := errors.AsType[*openapi.Problem](err)
	return ok && problem.Code == code
}

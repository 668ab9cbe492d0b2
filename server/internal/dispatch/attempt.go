package dispatch

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/endpoint"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

// attempt sends a job in a slot that the caller has acquired from lim, frees the slot, and records
// the outcome. It fails only if ctx ends first. Then nothing is recorded, and the job is sent
// again later.
func (d *Dispatcher) attempt(ctx context.Context, lim *limiter, e *store.Endpoint, job store.Job) error {
	if d.isRetryOfSettledQuestion(ctx, job) {
		lim.release()
		return d.writeWithRetry(ctx, func() {}, func(tx *store.Tx) { tx.EndDelivery(job, openapi.DeliverySkipped) })
	}

	a := d.send(ctx, e, job.Event, endpoint.DeliveryTimeout(e))
	if !a.OK() && ctx.Err() != nil {
		lim.release()
		return ctx.Err()
	}
	// After a 410 or a Retry-After, hold new attempts until that reply is committed: the limiter
	// learns of it only from the store.
	blocked := a.RetryAfter > 0 || a.Status == http.StatusGone
	lim.sent(e, job.Priority, a, blocked)
	defer func() { lim.recorded(blocked) }()

	// While attempts cannot be recorded, start no more of them.
	block := func() {
		if !blocked {
			blocked = true
			lim.block()
		}
	}
	return d.writeWithRetry(ctx, block, func(tx *store.Tx) { d.record(tx, e, job, a) })
}

// isRetryOfSettledQuestion reports whether the job would retry the event of a question that needs
// no answer any more. If the store cannot be read, it reports false.
func (d *Dispatcher) isRetryOfSettledQuestion(ctx context.Context, job store.Job) bool {
	if job.Priority != store.PriorityQuestion || job.Failures == 0 {
		return false
	}
	pending, err := d.Store.QuestionIsPending(ctx, job.Event)
	return err == nil && !pending
}

// writeWithRetry writes a change, trying until ctx ends and calling failed after each failure.
func (d *Dispatcher) writeWithRetry(ctx context.Context, failed func(), change func(*store.Tx)) error {
	for {
		err := d.Store.Apply(context.WithoutCancel(ctx), change)
		if err == nil || ctx.Err() != nil {
			return err
		}
		failed()
		d.backOff(ctx, "record an attempt", err)
	}
}

// send makes one request.
func (d *Dispatcher) send(ctx context.Context, e *store.Endpoint, event *store.Event, timeout time.Duration) webhook.Attempt {
	target := webhook.Target{
		URL:     e.URL,
		Format:  webhook.Format(e.Format),
		Secrets: []webhook.Secret{webhook.Secret(e.Secret)},
		Headers: e.Headers,
		Timeout: timeout,
	}
	for _, old := range e.OldSecrets {
		if time.Now().Before(old.Until) {
			target.Secrets = append(target.Secrets, webhook.Secret(old.Secret))
		}
	}
	a := d.Sender.Send(ctx, target, webhook.Event{
		ID: event.ID, Type: event.Type, Timestamp: event.CreatedAt, Data: event.Data, AnswerURL: d.answerURL(e, event),
	})
	d.Metrics.Attempted(e.ID, a)
	if !a.OK() && ctx.Err() == nil && !e.Health.Probing() {
		d.Log.Warn("attempt failed", "endpoint", e.ID, "to", webhook.Redact(e.URL), "event", event.ID, "error", a.Error)
	}
	return a
}

// answerURL returns the answer link to send with an event, or "" unless the event asks a question
// that the endpoint may answer.
func (d *Dispatcher) answerURL(e *store.Endpoint, event *store.Event) string {
	allowed := (event.Type == openapi.TypeClarify && e.CanAnswer) || (event.Type == openapi.TypeApproval && e.CanApprove)
	var question struct {
		ID string `json:"id"`
	}
	if !allowed || json.Unmarshal(event.Data, &question) != nil {
		return ""
	}
	return d.AnswerURL(question.ID, e.ID)
}

// record logs an attempt, and schedules the next if there is to be one.
func (d *Dispatcher) record(tx *store.Tx, sentTo *store.Endpoint, job store.Job, a webhook.Attempt) {
	tx.LogAttempt(job.Seq, a)
	if a.OK() {
		tx.MarkDelivered(job)
	}
	e := currentIfSameURL(tx, sentTo)
	if e == nil {
		if !a.OK() {
			tx.ScheduleRetry(job, tx.Now) // Try the new URL at once, if there is one.
		}
		return
	}
	if !a.OK() {
		retry := webhook.Retry{Schedule: endpoint.RetrySchedule(e), Used: job.ScheduleUsed, Planned: job.Planned, Prompt: job.Priority == store.PriorityQuestion}
		due, next := retry.Next(a, tx.Health(e.ID), 2*rand.Float64()-1)
		if due.IsZero() {
			tx.EndDelivery(job, openapi.DeliveryFailed)
		} else {
			job.Failures, job.ScheduleUsed, job.Planned = job.Failures+1, next.Used, next.Planned
			tx.ScheduleRetry(job, due)
		}
	}
	d.updateHealth(tx, e, a)
}

// currentIfSameURL returns an endpoint as the transaction sees it. It returns nil if the endpoint
// was removed or given another URL, since a reply from the old URL must not change its health.
func currentIfSameURL(tx *store.Tx, was *store.Endpoint) *store.Endpoint {
	if e := tx.Endpoints().ByID[was.ID]; e != nil && e.URL == was.URL {
		return e
	}
	return nil
}

// updateHealth updates an endpoint's health after an attempt.
func (d *Dispatcher) updateHealth(tx *store.Tx, e *store.Endpoint, a webhook.Attempt) {
	before := tx.Health(e.ID)
	after := before.After(a)
	tx.SetHealth(e.ID, after)
	tx.CountAttempt(e.ID, a)

	// When probing starts, make the backlog due so that probes take each delivery in order. When
	// it ends, do so to send the backlog at once.
	if after.Probing() != before.Probing() {
		tx.MakeBacklogDue(e.ID)
		if after.Probing() {
			d.Log.Warn("endpoint is down; probing it", "endpoint", e.ID, "error", a.Error)
		} else {
			d.Log.Info("endpoint is up again", "endpoint", e.ID)
		}
	}
	if reason := after.Verdict(a); reason != "" && e.Enabled {
		disabled := *e
		disabled.Enabled, disabled.DisabledReason = false, reason
		tx.SaveEndpoint(disabled)
		tx.Publish(openapi.TypeEndpointDisabled, "", endpointData(e.ID, reason))
		d.Log.Warn("endpoint disabled", "endpoint", e.ID, "reason", reason)
	}
}

func endpointData(id, reason string) json.RawMessage {
	data, _ := json.Marshal(openapi.EndpointData{EndpointID: id, Reason: reason}) // Strings always encode.
	return data
}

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

// attempt makes a job's attempt in a turn of lim, ends that turn, and records
// the outcome. It fails only if ctx ends first, which leaves the job current.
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
	// Nothing may follow a request to stop until the limiter can see it.
	blocked := a.RetryAfter > 0 || a.Status == http.StatusGone
	lim.sent(e, job.Priority, a, blocked)
	defer func() { lim.recorded(blocked) }()

	block := func() {
		if !blocked {
			blocked = true
			lim.block()
		}
	}
	return d.writeWithRetry(ctx, block, func(tx *store.Tx) { d.record(tx, e, job, a) })
}

// isRetryOfSettledQuestion reports whether the job is the retry of a prompt that is settled.
// In doubt it is not.
func (d *Dispatcher) isRetryOfSettledQuestion(ctx context.Context, job store.Job) bool {
	if job.Priority != store.PriorityQuestion || job.Failures == 0 {
		return false
	}
	asks, err := d.Store.QuestionIsPending(ctx, job.Event)
	return err == nil && !asks
}

// writeWithRetry writes a change, trying until ctx ends and calling failed after each failure.
func (d *Dispatcher) writeWithRetry(ctx context.Context, failed func(), change func(*store.Tx)) error {
	for {
		err := d.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
			change(tx)
			return nil
		})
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
	a := d.sender.Send(ctx, target, webhook.Event{
		ID: event.ID, Type: event.Type, Timestamp: event.CreatedAt, Data: event.Data, AnswerURL: d.answerURL(e, event),
	})
	d.Metrics.Attempted(e.ID, a)
	if !a.OK() && ctx.Err() == nil && !e.Health.Probing() {
		d.Log.Warn("attempt failed", "endpoint", e.ID, "to", webhook.Redact(e.URL), "event", event.ID, "error", a.Error)
	}
	return a
}

func (d *Dispatcher) answerURL(e *store.Endpoint, event *store.Event) string {
	allowed := event.Type == openapi.TypeClarify && e.CanAnswer || event.Type == openapi.TypeApproval && e.CanApprove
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
			tx.ScheduleRetry(job, tx.Now) // For the new URL, if there is one.
		}
		return
	}
	if !a.OK() {
		retry := webhook.Retry{Schedule: endpoint.RetrySchedule(e), Used: job.ScheduleUsed, Planned: job.Planned, Prompt: job.Priority == store.PriorityQuestion}
		if due, next := retry.Next(a, tx.Health(e.ID), 2*rand.Float64()-1); due.IsZero() {
			tx.EndDelivery(job, openapi.DeliveryFailed)
		} else {
			job.Failures, job.ScheduleUsed, job.Planned = job.Failures+1, next.Used, next.Planned
			tx.ScheduleRetry(job, due)
		}
	}
	d.updateHealth(tx, e, a)
}

// currentIfSameURL returns an endpoint as it now stands, or nil if it has been removed or
// given another URL. Then a reply from the old one says nothing of it.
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

	// Probes rotate through the whole backlog, and a recovery drains it.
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

package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

const (
	maxEndpoints = 1000
	// A rotated secret signs for this long, beside the newest few others.
	secretOverlap = 24 * time.Hour
	maxOldSecrets = 4
	// chunk bounds how long a change to a large backlog holds up other writes.
	chunk = 1000
)

// AddEndpoint stores an endpoint. It gets every event committed after that.
func (d *Dispatcher) AddEndpoint(ctx context.Context, settings openapi.EndpointSettings) (*store.Endpoint, error) {
	e := newEndpoint()
	if err := apply(&e, settings, d.Guard); err != nil {
		return nil, err
	}
	return &e, d.Store.Write(ctx, func(tx *store.Tx) error {
		if len(tx.Endpoints().All) >= maxEndpoints {
			return problem.Invalid("url", "cannot be added: there are %d endpoints already. Remove one first", maxEndpoints)
		}
		tx.SaveEndpoint(e)
		return nil
	})
}

// ChangeEndpoint applies the settings that are given and keeps the others.
func (d *Dispatcher) ChangeEndpoint(ctx context.Context, id string, settings openapi.EndpointSettings) (*store.Endpoint, error) {
	return d.edit(ctx, id, func(tx *store.Tx, e *store.Endpoint) error {
		was := *e
		if err := apply(e, settings, d.Guard); err != nil {
			return err
		}
		if e.URL != was.URL || e.Enabled && !was.Enabled {
			e.Health = webhook.Health{LastSuccess: e.Health.LastSuccess, LastFailure: e.Health.LastFailure, LastError: e.Health.LastError}
			tx.SetHealth(id, e.Health)
			tx.Hasten(id)
		}
		return nil
	})
}

// RotateSecret gives an endpoint a new secret. The old one signs too for a day.
func (d *Dispatcher) RotateSecret(ctx context.Context, id string) (*store.Endpoint, error) {
	return d.edit(ctx, id, func(tx *store.Tx, e *store.Endpoint) error {
		old := append([]store.OldSecret{{Secret: e.Secret, Until: tx.Now.Add(secretOverlap)}}, e.OldSecrets...)
		old = slices.DeleteFunc(old, func(s store.OldSecret) bool { return s.Until.Before(tx.Now) })
		e.Secret, e.OldSecrets = string(webhook.NewSecret()), old[:min(len(old), maxOldSecrets)]
		return nil
	})
}

// edit saves what change does to a copy of an endpoint.
func (d *Dispatcher) edit(ctx context.Context, id string, change func(*store.Tx, *store.Endpoint) error) (*store.Endpoint, error) {
	var edited store.Endpoint
	return &edited, d.Store.Write(ctx, func(tx *store.Tx) error {
		e := tx.Endpoints().ByID[id]
		if e == nil {
			return problem.NotFound("endpoint", id)
		}
		edited = *e
		edited.Health = tx.Health(id)
		if err := change(tx, &edited); err != nil {
			return err
		}
		tx.SaveEndpoint(edited)
		return nil
	})
}

// RemoveEndpoint deletes an endpoint and skips its backlog. While a large one
// is skipped, part by part, the endpoint is disabled.
func (d *Dispatcher) RemoveEndpoint(ctx context.Context, id string) error {
	for removed := false; !removed; {
		err := d.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
			e := tx.Endpoints().ByID[id]
			if e == nil {
				return problem.NotFound("endpoint", id)
			}
			if removed = tx.SkipBacklog(id, chunk) < chunk; removed {
				tx.DeleteEndpoint(id)
			} else if e.Enabled {
				disabled := *e
				disabled.Enabled = false
				tx.SaveEndpoint(disabled)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Retry sends a delivery again, whatever became of it.
func (d *Dispatcher) Retry(ctx context.Context, deliveryID string) error {
	delivery, err := d.Store.Delivery(ctx, deliveryID)
	if err != nil {
		return problem.Naming(err, "delivery", deliveryID)
	}
	return d.resend(ctx, delivery.EndpointID, []int64{delivery.Seq})
}

// Recover sends again what an endpoint failed or missed since a time, and
// returns how many deliveries that is.
func (d *Dispatcher) Recover(ctx context.Context, endpointID string, since time.Time) (int, error) {
	e, err := d.Store.Endpoint(ctx, endpointID)
	if err != nil {
		return 0, problem.Naming(err, "endpoint", endpointID)
	}
	for total, after := 0, int64(0); ; {
		missed, err := d.Store.Missed(ctx, e, since, store.Range{After: after, Limit: chunk})
		if err == nil {
			err = d.resend(ctx, endpointID, missed)
		}
		if total += len(missed); err != nil || len(missed) < chunk {
			return total, err
		}
		after = missed[chunk-1]
	}
}

func (d *Dispatcher) resend(ctx context.Context, endpointID string, deliveries []int64) error {
	return d.Store.Write(ctx, func(tx *store.Tx) error {
		switch e := tx.Endpoints().ByID[endpointID]; {
		case e == nil:
			return problem.Conflict("endpoint_removed", "The endpoint %s was removed, so nothing can be sent to it.", endpointID)
		case !e.Enabled:
			return problem.Conflict("endpoint_disabled", "The endpoint is disabled. Enable it first: set enabled to true on %s.", endpointID)
		}
		for _, seq := range deliveries {
			tx.Resend(seq)
		}
		return nil
	})
}

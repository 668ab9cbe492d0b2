package dispatch

import (
	"context"
	"time"

	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
)

// recoverChunk is how many deliveries one write of Recover resends, so that other writes get in between.
const recoverChunk = 1000

// Retry sends a delivery again, whatever became of it.
func (d *Dispatcher) Retry(ctx context.Context, deliveryID string) error {
	delivery, err := d.Store.Delivery(ctx, deliveryID)
	if err != nil {
		return problem.OrNotFound(err, "delivery", deliveryID)
	}
	return d.resend(ctx, delivery.EndpointID, []int64{delivery.Seq})
}

// Recover sends again what an endpoint failed or missed since a time, and
// returns how many deliveries that is.
func (d *Dispatcher) Recover(ctx context.Context, endpointID string, since time.Time) (int, error) {
	e, err := d.Store.Endpoint(ctx, endpointID)
	if err != nil {
		return 0, problem.OrNotFound(err, "endpoint", endpointID)
	}
	for total, after := 0, int64(0); ; {
		missed, err := d.Store.Missed(ctx, e, since, store.Range{After: after, Limit: recoverChunk})
		if err == nil {
			err = d.resend(ctx, endpointID, missed)
		}
		total += len(missed)
		if err != nil || len(missed) < recoverChunk {
			return total, err
		}
		after = missed[recoverChunk-1]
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

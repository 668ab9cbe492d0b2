package dispatch

import (
	"context"
	"errors"
	"sync"

	"github.com/askhook/askhook/server/internal/store"
)

// Lanes is the [Queue] for SQLite. It runs one lane for each endpoint.
type Lanes struct {
	outbox outbox
	lanes  sync.Map // an endpoint's id to its *lane
}

// NewLanes returns the queue of a SQLite store.
func NewLanes(s *store.SQLite) *Lanes { return &Lanes{outbox: s} }

func (q *Lanes) run(ctx, sending context.Context, d *Dispatcher) error {
	d.forEachEndpoint(ctx, func(ctx context.Context, endpointID string) { q.runLane(ctx, sending, d, endpointID) })
	return nil
}

// offer hands jobs straight to their lanes. A lane that has not started yet finds them in the store.
func (q *Lanes) offer(jobs []store.Job) {
	for _, job := range jobs {
		if l, ok := q.lanes.Load(job.EndpointID); ok {
			l.(*lane).offer(job)
		}
	}
}

// runLane sends an endpoint's jobs until ctx ends, then waits for those in flight.
func (q *Lanes) runLane(ctx, sending context.Context, d *Dispatcher, endpointID string) {
	l := newLane(endpointID)
	q.lanes.Store(endpointID, l)
	defer q.lanes.Delete(endpointID)

	var attempts sync.WaitGroup
	defer attempts.Wait()
	lim := &limiter{store: d.Store, endpointID: endpointID}
	for ctx.Err() == nil {
		if err := l.awaitJob(ctx, q.outbox); err != nil {
			d.backOff(ctx, "read the backlog", err)
			continue
		}
		e, err := lim.acquire(ctx, store.PriorityFirstTry) // The lane is the only waiter, so any priority will do.
		if errors.Is(err, errRemoved) {
			return
		} else if err != nil {
			d.backOff(ctx, "read the endpoints", err)
			continue
		}
		// A more urgent job may have fallen due during that wait. If this read fails,
		// the next awaitJob reports why.
		_ = l.refill(ctx, q.outbox)
		job := l.pop(lim.order())
		attempts.Go(func() {
			_ = d.attempt(sending, lim, e, job) // It fails only when the service stops.
			l.release(job)
		})
	}
}

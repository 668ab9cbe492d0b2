// Package dispatch publishes events and delivers them to endpoints.
//
// Each endpoint has a gate, which says when it may be sent to. On SQLite a
// lane feeds the gate from the outbox; on PostgreSQL a River queue does. The
// attempt itself, and what follows from it, is the same on both.
package dispatch

import (
	"context"
	"iter"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/askhook/askhook/server/internal/metrics"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

const (
	// stopGrace is how long attempts may go on once the service stops. One that
	// is cut short is not recorded, and is made again after the restart.
	stopGrace = 2 * time.Second
	// storeRetry is the pause before a failed read or write is tried again.
	storeRetry = time.Second
)

// Config is what a Dispatcher needs.
type Config struct {
	Store *store.Store
	Guard webhook.Guard
	// AnswerURL returns the link with which an endpoint may answer a question.
	AnswerURL func(questionID, endpointID string) string
	Metrics   *metrics.Metrics
	Log       *slog.Logger
}

// A Dispatcher owns the endpoints and everything that is sent to them.
type Dispatcher struct {
	Config
	sender        *webhook.Sender
	storeWarnings rate.Sometimes

	mu    sync.RWMutex
	lanes map[string]*lane // by endpoint; on SQLite only
}

// New returns a dispatcher. Deliveries wait in the store until it runs.
func New(config Config) *Dispatcher {
	d := &Dispatcher{Config: config, sender: webhook.NewSender(config.Guard), lanes: map[string]*lane{}}
	d.storeWarnings.Interval = 10 * time.Second
	d.Store.OnCommit(d.committed)
	return d
}

// Run delivers until ctx ends.
func (d *Dispatcher) Run(ctx context.Context) error {
	defer d.sender.Close()
	sending, cutShort := context.WithCancel(context.WithoutCancel(ctx))
	defer cutShort()
	context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cutShort) })

	if pool := d.Store.Postgres(); pool != nil {
		return d.runRiver(ctx, sending, pool)
	}
	d.forEachEndpoint(ctx, func(ctx context.Context, endpointID string) {
		d.runLane(ctx, sending, endpointID)
	})
	return nil
}

// forEachEndpoint keeps one call of serve running for every endpoint. A call's
// context ends when its endpoint is removed.
func (d *Dispatcher) forEachEndpoint(ctx context.Context, serve func(ctx context.Context, endpointID string)) {
	var servers sync.WaitGroup
	defer servers.Wait()

	running := map[string]context.CancelFunc{}
	for endpoints := range d.endpointChanges(ctx) {
		for id, stop := range running {
			if endpoints.ByID[id] == nil {
				stop()
				delete(running, id)
				d.Metrics.Forget(id)
			}
		}
		for id := range endpoints.ByID {
			if running[id] == nil {
				ctx, stop := context.WithCancel(ctx)
				running[id] = stop
				servers.Go(func() { serve(ctx, id) })
			}
		}
	}
}

// endpointChanges yields the endpoints now and after each change, until ctx ends.
func (d *Dispatcher) endpointChanges(ctx context.Context) iter.Seq[store.Endpoints] {
	return func(yield func(store.Endpoints) bool) {
		for ctx.Err() == nil {
			_, changed := d.Store.Watch(store.EndpointsTopic)
			endpoints, err := d.Store.Endpoints(ctx)
			if err != nil {
				d.backOff(ctx, "read the endpoints", err)
				continue
			}
			if !yield(endpoints) {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// committed hands new jobs straight to their lanes. A lane that does not exist
// yet finds them in the store.
func (d *Dispatcher) committed(events []*store.Event, jobs []store.Job) {
	d.Metrics.Published(len(events))
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, job := range jobs {
		if lane := d.lanes[job.EndpointID]; lane != nil {
			lane.offer(job)
		}
	}
}

// backOff logs a failure of the store and waits before the caller tries again.
func (d *Dispatcher) backOff(ctx context.Context, doing string, err error) {
	if ctx.Err() != nil {
		return
	}
	d.storeWarnings.Do(func() { d.Log.Warn("cannot "+doing+"; deliveries wait", "error", err) })
	select {
	case <-ctx.Done():
	case <-time.After(storeRetry):
	}
}

package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/askhook/askhook/server/internal/endpoint"
	"github.com/askhook/askhook/server/internal/store"
)

const (
	// fetchCooldown makes a busy queue fetch many jobs at a time. A quiet one
	// still fetches at once.
	fetchCooldown = 10 * time.Millisecond
	// gateWait is how long a job waits at a closed gate before it goes back to River.
	gateWait = 10 * time.Second
	// jobTimeout has room for that wait, the longest attempt and its record.
	jobTimeout = gateWait + endpoint.MaxDeliverySeconds*time.Second + 5*time.Second
	// rescueAfter is when a running job counts as that of a dead node. River
	// looks for those every 30 seconds.
	rescueAfter = jobTimeout + 5*time.Second
)

// River is the [Queue] for PostgreSQL. It runs one River queue for each endpoint.
type River struct{ store *store.Postgres }

// NewRiver returns the queue of a PostgreSQL store.
func NewRiver(s *store.Postgres) *River { return &River{s} }

// offer has nothing to do: the store gave River the jobs in the same transaction.
func (*River) offer([]store.Job) {}

// A worker runs the attempts that River hands to this node.
type worker struct {
	river.WorkerDefaults[store.RiverJob]
	*Dispatcher
	client *river.Client[pgx.Tx]
	loader loader
	gates  sync.Map // an endpoint's id to its riverGate
}

// A riverGate turns its waiters away when its queue is to stop.
type riverGate struct {
	*gate
	open context.Context
}

func (q *River) run(ctx, sending context.Context, d *Dispatcher) error {
	w := &worker{Dispatcher: d, loader: loader{store: q.store}}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	var err error
	w.client, err = river.NewClient(riverpgxv5.New(q.store.RiverPool), &river.Config{
		Workers:                     workers,
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1, FetchPollInterval: time.Hour}},
		FetchCooldown:               fetchCooldown,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        rescueAfter,
		RetryPolicy:                 retrySoon{},
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      slog.New(warnings{d.Log.Handler()}),
	})
	if err == nil {
		err = w.client.Start(sending)
	}
	if err != nil {
		return fmt.Errorf("start River: %w", err)
	}
	d.forEachEndpoint(ctx, func(ctx context.Context, endpointID string) { w.serveQueue(ctx, sending, endpointID) })

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*stopGrace)
	defer cancel()
	if err := w.client.Stop(stopping); err != nil {
		d.Log.Warn("River did not stop in time; another node will pick up its jobs", "error", err)
	}
	return nil
}

// serveQueue works an endpoint's queue while it is enabled, until ctx ends.
func (w *worker) serveQueue(ctx, sending context.Context, endpointID string) {
	defer w.gates.Delete(endpointID)
	g := &gate{store: w.Store, endpointID: endpointID}
	queue := store.RiverQueue(endpointID)
	for {
		e := w.awaitEndpoint(ctx, endpointID, func(e *store.Endpoint) bool { return e.Enabled })
		if e == nil {
			return
		}
		// A worker is also busy while its attempt is being recorded.
		workers := e.MaxConcurrency + maxUnrecorded
		open, closeGate := context.WithCancel(ctx)
		w.gates.Store(endpointID, riverGate{g, open})
		if err := w.client.Queues().Add(queue, river.QueueConfig{MaxWorkers: workers}); err != nil {
			w.backOff(ctx, "start a queue", err)
		} else {
			w.awaitEndpoint(ctx, endpointID, func(e *store.Endpoint) bool { return !e.Enabled || e.MaxConcurrency > workers })
		}
		closeGate()
		// Remove would wait too, but with a lock that every other queue needs.
		g.awaitIdle(sending)
		_ = w.client.Queues().Remove(sending, queue) // If it is cut short, Stop ends the queue.
	}
}

// awaitEndpoint returns an endpoint once it is as wanted, or nil once ctx ends.
func (w *worker) awaitEndpoint(ctx context.Context, id string, wanted func(*store.Endpoint) bool) *store.Endpoint {
	for endpoints := range w.endpointChanges(ctx) {
		if e := endpoints.ByID[id]; e != nil && wanted(e) {
			return e
		}
	}
	return nil
}

// Work makes one attempt. If that fails, its record inserts the next job.
func (w *worker) Work(ctx context.Context, claimed *river.Job[store.RiverJob]) error {
	args := claimed.Args
	due := time.UnixMicro(args.DueAt)
	entry, served := w.gates.Load(args.EndpointID)
	g, _ := entry.(riverGate)
	if wait := time.Until(due); wait > 0 {
		return river.JobSnooze(wait)
	} else if !served || g.open.Err() != nil {
		return river.JobSnooze(storeRetry)
	}

	waiting, cancel := context.WithTimeout(g.open, gateWait)
	defer cancel()
	e, err := g.enter(waiting, args.Priority)
	if errors.Is(err, errRemoved) {
		return nil
	} else if err != nil {
		return river.JobSnooze(0)
	}

	job, err := w.loader.job(args.Seq, due)
	if err != nil {
		g.leave()
	} else {
		err = w.attempt(ctx, g.gate, e, job)
	}
	if err == nil || errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return river.JobSnooze(storeRetry)
}

// retrySoon is the retry policy for a job that was rescued from a dead node.
type retrySoon struct{}

func (retrySoon) NextRetry(*rivertype.JobRow) time.Time { return time.Now().Add(storeRetry) }

// warnings keeps River's routine messages out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

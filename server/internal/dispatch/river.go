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
	// slotWait is how long a job waits for a slot before it goes back to River.
	slotWait = 10 * time.Second
	// jobTimeout has room for that wait, the longest attempt and its record.
	jobTimeout = slotWait + endpoint.MaxDeliverySeconds*time.Second + 5*time.Second
	// rescueAfter is how long a job may be running before River takes its node for dead and runs
	// it again. River checks every 30 seconds.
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
	client   *river.Client[pgx.Tx]
	loader   jobLoader
	limiters sync.Map // an endpoint's id to its queueLimiter
}

// A queueLimiter is an endpoint's limiter, with a context that ends when the endpoint's queue is
// to stop. Jobs that wait for a slot then go back to River.
type queueLimiter struct {
	*limiter
	open context.Context
}

func (q *River) run(ctx, sending context.Context, d *Dispatcher) error {
	w := &worker{Dispatcher: d, loader: jobLoader{store: q.store}}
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
		Logger:                      slog.New(warningsOnly{d.Log.Handler()}),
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
	defer w.limiters.Delete(endpointID)
	lim := w.newLimiter(endpointID)
	queue := store.RiverQueue(endpointID)
	for {
		e := w.awaitEndpoint(ctx, endpointID, func(e *store.Endpoint) bool { return e.Enabled })
		if e == nil {
			return
		}
		// A worker is also busy while its attempt is being recorded.
		workers := e.MaxConcurrency + maxUnrecorded
		open, rejectWaiters := context.WithCancel(ctx)
		w.limiters.Store(endpointID, queueLimiter{lim, open})
		if err := w.client.Queues().Add(queue, river.QueueConfig{MaxWorkers: workers}); err != nil {
			w.backOff(ctx, "start a queue", err)
		} else {
			w.awaitEndpoint(ctx, endpointID, func(e *store.Endpoint) bool { return !e.Enabled || e.MaxConcurrency > workers })
		}
		rejectWaiters()
		// Wait for the attempts here. Remove would wait for them too, but while holding a lock
		// that every other queue needs.
		lim.awaitIdle(sending)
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

// Work makes one attempt. If that fails, recording it inserts a job for the retry, so this job is
// done either way. A job that cannot run yet is snoozed.
func (w *worker) Work(ctx context.Context, claimed *river.Job[store.RiverJob]) error {
	args := claimed.Args
	due := time.UnixMicro(args.DueAt)
	entry, served := w.limiters.Load(args.EndpointID)
	lim, _ := entry.(queueLimiter)
	if wait := time.Until(due); wait > 0 {
		return river.JobSnooze(wait)
	} else if !served || lim.open.Err() != nil {
		return river.JobSnooze(storeRetry)
	}

	waiting, cancel := context.WithTimeout(lim.open, slotWait)
	defer cancel()
	slot, err := lim.acquire(waiting, args.Job())
	if errors.Is(err, errRemoved) {
		return nil
	} else if err != nil {
		return river.JobSnooze(0)
	}

	job, err := w.loader.job(args.Seq, due)
	if err != nil {
		lim.release(slot)
	} else {
		err = w.attempt(ctx, lim.limiter, slot, job)
	}
	if err == nil || errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return river.JobSnooze(storeRetry)
}

// retrySoon is the retry policy for a job that was rescued from a dead node.
type retrySoon struct{}

func (retrySoon) NextRetry(*rivertype.JobRow) time.Time { return time.Now().Add(storeRetry) }

// warningsOnly keeps River's routine messages out of the log.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

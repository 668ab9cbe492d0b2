package dispatch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/askhook/askhook/server/internal/store"
)

const (
	// pollInterval is how often a node looks for the queues that have jobs. It bounds how late it
	// learns of a retry, or of a job that another node made.
	pollInterval = time.Second
	// idleAfter is how long a queue runs without a job before it stops.
	idleAfter = 5 * time.Second
	// While no more than warmQueues run, idle ones go on, which saves the next job their start.
	warmQueues = 16
	// An idle queue that goes on is restarted after restartAfter, since River reports no error when
	// a lost connection has kept one from starting.
	restartAfter = time.Minute
	// shortPause is the longest pause that jobs wait out on the node rather than in River.
	shortPause = slotWait / 2
	// probeWorkers lets the next probe wait while the last is being recorded.
	probeWorkers = 2
)

// An activeQueue is a River queue that this node is working.
type activeQueue struct {
	store.RiverQueue
	limiter *limiter
	workers int
	// open ends when the queue is to stop. Jobs that wait for a slot then go back to River.
	open context.Context
	stop context.CancelCauseFunc
	// sending ends when the attempts in flight are cut short, to be made again later.
	sending  context.Context
	cutShort context.CancelFunc

	working sync.RWMutex // each worker holds it for reading
	used    atomic.Bool  // whether a job has come since the last call of wasUsed
}

// wasUsed reports whether the queue has a job, or has had one since the last call.
func (q *activeQueue) wasUsed() bool {
	if q.used.Swap(false) || !q.working.TryLock() {
		return true
	}
	q.working.Unlock()
	return false
}

// workersFor returns how many of a queue's jobs the node should hold at once, which is none while
// it can send none. River writes to the database each time that it hands over a job or takes one
// back, so a job that would only wait is best left there.
func workersFor(q store.RiverQueue, e *store.Endpoint, now time.Time) int {
	switch {
	case e == nil, !e.Enabled, e.Health.PausedUntil.Sub(now) > shortPause:
		return 0
	case e.Health.Probing() && !q.Urgent():
		return probeWorkers
	case e.RatePerSecond > 0 && e.RatePerSecond < maxUnrecorded:
		return e.MaxConcurrency + int(e.RatePerSecond) + 1
	}
	return e.MaxConcurrency + maxUnrecorded // A worker is also busy while its attempt is being recorded.
}

// startQueues starts each queue that has jobs and may send them, until ctx ends. Then it waits for
// the queues to stop. One query serves all endpoints, so those that are idle cost nothing.
func (w *worker) startQueues(ctx, sending context.Context) {
	var serving sync.WaitGroup
	defer serving.Wait()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()

	withJobs := map[store.RiverQueue]bool{}
	for stale := true; ctx.Err() == nil; {
		_, changed := w.Store.Watch(store.EndpointsTopic)
		endpoints, err := w.Store.Endpoints(ctx)
		if err == nil && stale {
			err = w.findQueues(ctx, withJobs)
		}
		if err != nil {
			w.backOff(ctx, "look for jobs", err)
			continue
		}
		w.queues.takeOffered(withJobs)
		for q := range withJobs {
			workers := workersFor(q, endpoints.ByID[q.EndpointID], time.Now())
			if _, active := w.queues.active.Load(q.Name); workers > 0 && !active {
				delete(withJobs, q)
				started := w.activate(ctx, q, workers)
				serving.Go(func() { w.serveQueue(sending, started) })
			}
		}

		stale = false
		select {
		case <-poll.C:
			stale = true
		case <-w.queues.wake:
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// findQueues makes withJobs hold just the queues that have jobs now.
func (w *worker) findQueues(ctx context.Context, withJobs map[store.RiverQueue]bool) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	found, err := w.queues.store.QueuesWithJobs(ctx)
	clear(withJobs)
	for _, q := range found {
		withJobs[q] = true
	}
	return err
}

func (w *worker) activate(ctx context.Context, q store.RiverQueue, workers int) *activeQueue {
	lim, _ := w.limiters.LoadOrStore(q.EndpointID, w.newLimiter(q.EndpointID))
	active := &activeQueue{RiverQueue: q, limiter: lim.(*limiter), workers: workers}
	active.open, active.stop = context.WithCancelCause(ctx)
	active.sending, active.cutShort = context.WithCancel(context.Background())
	w.queues.active.Store(q.Name, active)
	return active
}

// serveQueue works a queue until awaitStop returns, and then removes it from River.
func (w *worker) serveQueue(sending context.Context, q *activeQueue) {
	cause := w.client.Queues().Add(q.Name, river.QueueConfig{MaxWorkers: q.workers})
	if cause != nil {
		w.backOff(q.open, "start a queue", fmt.Errorf("%w: %w", store.ErrUnavailable, cause))
	} else {
		cause = w.awaitStop(q)
	}
	q.stop(cause)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer q.cutShort()
	if errors.Is(cause, errRestart) && !q.Urgent() {
		watching.Go(func() { w.cutShortOnceUp(q) })
	}

	// Remove waits for the attempts while it holds a lock that every other queue needs. So the
	// first call, whose context has ended, only stops the fetching.
	_ = w.client.Queues().Remove(q.open, q.Name)
	q.working.Lock()
	q.working.Unlock() //nolint:staticcheck // Taking the lock waits for the workers.

	_ = w.client.Queues().Remove(sending, q.Name) // If it is cut short, Stop ends the queue.

	w.queues.active.Delete(q.Name)
	if errors.Is(cause, errRestart) {
		w.queues.request(q.RiverQueue)
	} else {
		w.queues.wakeUp() // A job may have been offered meanwhile.
	}
}

// cutShortOnceUp ends a stopping queue's attempts soon after the probing of its endpoint ends. The
// queue cannot start again before they end, and the backlog must not wait for one that hangs.
func (w *worker) cutShortOnceUp(q *activeQueue) {
	probed := q.workers == probeWorkers
	for endpoints := range w.endpointChanges(q.sending) {
		e := endpoints.ByID[q.EndpointID]
		if e != nil && e.Health.Probing() {
			probed = true
		} else if probed {
			break
		}
	}
	select {
	case <-time.After(stopGrace):
		q.cutShort()
	case <-q.sending.Done():
	}
}

var (
	errIdle    = errors.New("the queue is idle")
	errRestart = errors.New("the queue is to start again")
)

// awaitStop returns when a queue should stop, with the reason.
func (w *worker) awaitStop(q *activeQueue) error {
	check := time.NewTicker(idleAfter)
	defer check.Stop()
	w.running.Add(1)
	defer w.running.Add(-1)
	for lastUsed := time.Now(); ; {
		_, changed := w.Store.Watch(store.EndpointsTopic)
		if endpoints, err := w.Store.Endpoints(q.open); err == nil {
			e := endpoints.ByID[q.EndpointID]
			if e == nil {
				return errRemoved
			}
			// A resize waits for the attempts in flight, so a queue with ample workers keeps them.
			wanted := workersFor(q.RiverQueue, e, time.Now())
			ample := min(wanted, q.workers) > maxUnrecorded && q.workers >= e.MaxConcurrency
			if wanted != q.workers && !ample {
				return errRestart
			}
		}
		select {
		case <-changed:
		case <-check.C:
			switch {
			case q.wasUsed():
				lastUsed = time.Now()
			case w.running.Load() > warmQueues:
				return errIdle
			case time.Since(lastUsed) > restartAfter:
				return errRestart
			}
		case <-q.open.Done():
			return q.open.Err()
		}
	}
}

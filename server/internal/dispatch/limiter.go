package dispatch

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

const (
	// maxUnrecorded bounds the attempts that have ended but are not on disk
	// yet, and with it the duplicates after a crash.
	maxUnrecorded = 256
	// maxSleep bounds every timer, since timers stand still while a laptop sleeps.
	maxSleep = time.Minute
)

var errRemoved = errors.New("the endpoint was removed")

// A limiter says when this node may start an attempt on one endpoint. It applies
// the endpoint's concurrency and rate limits, its pause and its probing.
type limiter struct {
	store      *store.Store
	endpointID string

	mu         sync.Mutex
	sending    int                          // slots in use
	unrecorded int                          // attempts that have ended but are not committed
	blocks     int                          // attempts that must be recorded before another may start
	waiting    [store.PriorityRetry + 1]int // calls of acquire, by priority
	probes     int                          // since the endpoint went down
	lastProbe  store.Priority
	nextProbe  time.Time
	bucket     *rate.Limiter
	changed    chan struct{} // closed when any of these changes
}

// acquire waits for a slot for one attempt, and returns the endpoint as it then stands. The caller
// must free the slot with release or sent.
func (lim *limiter) acquire(ctx context.Context, priority store.Priority) (*store.Endpoint, error) {
	lim.mu.Lock()
	lim.waiting[priority]++
	lim.mu.Unlock()
	defer lim.update(func() { lim.waiting[priority]-- })

	for ctx.Err() == nil {
		_, changed := lim.store.Watch(store.EndpointsTopic)
		endpoints, err := lim.store.Endpoints(ctx)
		if err != nil {
			return nil, err
		}
		endpoint := endpoints.ByID[lim.endpointID]
		if endpoint == nil {
			return nil, errRemoved
		}
		admitted, retryAt, freed := lim.tryAcquire(endpoint, priority, time.Now())
		if admitted {
			return endpoint, nil
		}
		select {
		case <-freed:
		case <-changed:
		case <-timerAt(retryAt):
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// tryAcquire takes a slot if it may. If not, the caller should try again when freed closes, or at
// retryAt unless that is zero.
func (lim *limiter) tryAcquire(e *store.Endpoint, priority store.Priority, now time.Time) (admitted bool, retryAt time.Time, freed <-chan struct{}) {
	lim.mu.Lock()
	defer lim.mu.Unlock()

	limit := e.MaxConcurrency
	if e.Health.Probing() {
		limit = 1
	} else {
		lim.probes, lim.lastProbe, lim.nextProbe = 0, 0, time.Time{}
	}
	switch {
	case !e.Enabled, lim.blocks > 0, lim.sending >= limit, lim.unrecorded >= maxUnrecorded, lim.moreUrgentWaits(priority):
	case now.Before(e.Health.PausedUntil):
		retryAt = e.Health.PausedUntil
	case now.Before(lim.nextProbe):
		retryAt = lim.nextProbe
	default:
		retryAt = lim.takeToken(e.RatePerSecond, now)
		if retryAt.IsZero() {
			lim.sending++
			return true, retryAt, nil
		}
	}
	return false, retryAt, lim.nextChange()
}

// order lists the priorities, most urgent first. While an endpoint is probed, questions take only
// every other probe: if it rejects only those, another event can still show that it is up.
func (lim *limiter) order() [3]store.Priority {
	lim.mu.Lock()
	defer lim.mu.Unlock()
	return orderAfter(lim.lastProbe)
}

func orderAfter(lastProbe store.Priority) [3]store.Priority {
	if lastProbe == store.PriorityQuestion {
		return [...]store.Priority{store.PriorityFirstTry, store.PriorityRetry, store.PriorityQuestion}
	}
	return [...]store.Priority{store.PriorityQuestion, store.PriorityFirstTry, store.PriorityRetry}
}

// moreUrgentWaits reports whether a more urgent caller is waiting. The caller must hold mu.
func (lim *limiter) moreUrgentWaits(priority store.Priority) bool {
	for _, other := range orderAfter(lim.lastProbe) {
		if lim.waiting[other] > 0 {
			return other != priority
		}
	}
	return false
}

// takeToken takes a token from the rate limit's bucket and returns the zero time. If the bucket is
// empty, it returns when to try again.
func (lim *limiter) takeToken(perSecond float64, now time.Time) time.Time {
	if perSecond == 0 {
		return time.Time{}
	}
	if lim.bucket == nil || lim.bucket.Limit() != rate.Limit(perSecond) {
		// A burst of 20 ms lets a high rate make up for late timers.
		lim.bucket = rate.NewLimiter(rate.Limit(perSecond), 1+int(min(perSecond/50, 1e6)))
	}
	if lim.bucket.AllowN(now, 1) {
		return time.Time{}
	}
	seconds := min((1-lim.bucket.TokensAt(now))/perSecond, maxSleep.Seconds())
	return now.Add(time.Duration(seconds * float64(time.Second)))
}

// release frees a slot in which nothing was sent.
func (lim *limiter) release() { lim.update(func() { lim.sending-- }) }

// sent frees a slot in which an attempt was made on e. Once that attempt is committed, the caller
// must call recorded. If block is set, no other attempt starts until then.
func (lim *limiter) sent(e *store.Endpoint, priority store.Priority, a webhook.Attempt, block bool) {
	lim.update(func() {
		lim.sending--
		lim.unrecorded++
		if block {
			lim.blocks++
		}
		if e.Health.Probing() {
			lim.nextProbe = a.Started.Add(webhook.ProbeDelay(lim.probes))
			lim.probes, lim.lastProbe = lim.probes+1, priority
		}
	})
}

// block holds new attempts until the caller's call of recorded, as if it had passed block to sent.
func (lim *limiter) block() { lim.update(func() { lim.blocks++ }) }

// recorded notes that an attempt is committed. blocked says whether it was holding the others.
func (lim *limiter) recorded(blocked bool) {
	lim.update(func() {
		lim.unrecorded--
		if blocked {
			lim.blocks--
		}
	})
}

// awaitIdle returns once every attempt is recorded, or ctx ends.
func (lim *limiter) awaitIdle(ctx context.Context) {
	for ctx.Err() == nil {
		lim.mu.Lock()
		busy, changed := lim.sending+lim.unrecorded > 0, lim.nextChange()
		lim.mu.Unlock()
		if !busy {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// nextChange returns a channel that the next update closes. The caller must hold mu.
func (lim *limiter) nextChange() <-chan struct{} {
	if lim.changed == nil {
		lim.changed = make(chan struct{})
	}
	return lim.changed
}

// update runs apply under mu, and wakes every waiter.
func (lim *limiter) update(apply func()) {
	lim.mu.Lock()
	defer lim.mu.Unlock()
	apply()
	if lim.changed != nil {
		close(lim.changed)
		lim.changed = nil
	}
}

// timerAt fires at a time, or after maxSleep if that is sooner. For the zero time it never fires.
func timerAt(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(min(time.Until(at), maxSleep))
}

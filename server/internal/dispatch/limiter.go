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
	sending    int
	unrecorded int
	blocks     int                          // attempts whose record must be written before any more start
	waiting    [store.PriorityRetry + 1]int // by priority
	probes     int
	lastProbe  store.Priority
	nextProbe  time.Time
	bucket     *rate.Limiter
	changed    chan struct{} // closed when a waiter should look again
}

// acquire waits for a turn and returns the endpoint as it then stands. The caller
// must end the turn with release or sent.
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

// try takes a turn, or says when to try again: at a time, if not zero, or when
// the channel closes.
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
		if retryAt = lim.takeToken(e.RatePerSecond, now); retryAt.IsZero() {
			lim.sending++
			return true, retryAt, nil
		}
	}
	return false, retryAt, lim.nextChange()
}

// order lists the priorities, most urgent first. Prompts take only every other
// probe, in case it is just those that the endpoint rejects.
func (lim *limiter) order() [3]store.Priority {
	lim.mu.Lock()
	defer lim.mu.Unlock()
	return orderAfter(lim.lastProbe)
}

func orderAfter(probe store.Priority) [3]store.Priority {
	if probe == store.PriorityQuestion {
		return [...]store.Priority{store.PriorityFirstTry, store.PriorityRetry, store.PriorityQuestion}
	}
	return [...]store.Priority{store.PriorityQuestion, store.PriorityFirstTry, store.PriorityRetry}
}

func (lim *limiter) moreUrgentWaits(priority store.Priority) bool {
	for _, other := range orderAfter(lim.lastProbe) {
		if lim.waiting[other] > 0 {
			return other != priority
		}
	}
	return false
}

// takeToken returns zero if the rate allows an attempt now, and else when it will.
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

// release ends a turn in which nothing was sent.
func (lim *limiter) release() { lim.update(func() { lim.sending-- }) }

// sent ends a turn in which an attempt was made on e. The caller must call
// recorded, with the same block, once that is on disk.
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

func (lim *limiter) block() { lim.update(func() { lim.blocks++ }) }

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

// nextChange needs mu.
func (lim *limiter) nextChange() <-chan struct{} {
	if lim.changed == nil {
		lim.changed = make(chan struct{})
	}
	return lim.changed
}

func (lim *limiter) update(apply func()) {
	lim.mu.Lock()
	defer lim.mu.Unlock()
	apply()
	if lim.changed != nil {
		close(lim.changed)
		lim.changed = nil
	}
}

// timerAt fires at a time, or sooner if that is far off. For the zero time it never does.
func timerAt(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(min(time.Until(at), maxSleep))
}

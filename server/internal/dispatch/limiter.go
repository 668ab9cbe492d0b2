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
	maxSleep = 15 * time.Second
	// Urgent jobs may use extraSlots beyond an endpoint's concurrency, once all its slots have been
	// taken for stuckAfter. So a receiver that replies promptly never gets more than it asked for.
	extraSlots = 8
	stuckAfter = 250 * time.Millisecond
)

var errRemoved = errors.New("the endpoint was removed")

// A class is a job's place in its endpoint's order: its priority, or classUrgent ahead of them all.
type class int

const (
	classUrgent class = iota
	classQuestion
	classFirstTry
	classRetry
	classCount
)

func classOf(job store.Job) class {
	if job.Urgent() {
		return classUrgent
	}
	return class(job.Priority)
}

// A limiter says when this node may start an attempt on one endpoint. It applies the endpoint's
// concurrency and rate limits, its pause and its probing, and the node's budget of bytes.
type limiter struct {
	store      *store.Store
	budget     *budget
	endpointID string

	mu         sync.Mutex
	sending    int             // slots in use
	lastStart  time.Time       // when a slot was last taken, other than an extra one
	bytes      int             // of the budget, held by those slots
	hanging    bool            // whether the last attempt got no reply
	unrecorded int             // attempts that have ended but are not committed
	blocks     int             // attempts that must be recorded before another may start
	waiting    [classCount]int // calls of acquire
	probes     int             // since the endpoint went down
	lastProbe  class
	nextProbe  time.Time
	bucket     *rate.Limiter
	changed    chan struct{} // closed when any of these changes
}

func (d *Dispatcher) newLimiter(endpointID string) *limiter {
	return &limiter{store: d.Store, budget: &d.budget, endpointID: endpointID}
}

// A slot is the permission to make one attempt. Its holder must free it with release or sent.
type slot struct {
	endpoint *store.Endpoint // as it stood when the slot was taken
	class    class
	bytes    int
}

// A refusal says when to ask for a slot again: when either channel closes, at retryAt unless that
// is zero, or when the endpoint changes.
type refusal struct {
	retryAt               time.Time
	slotFreed, bytesFreed <-chan struct{}
}

// wait returns when it is worth asking again, or when wake has a value or ctx ends.
func (r refusal) wait(ctx context.Context, endpointChanged, wake <-chan struct{}) {
	select {
	case <-r.slotFreed:
	case <-r.bytesFreed:
	case <-timerAt(r.retryAt):
	case <-endpointChanged:
	case <-wake:
	case <-ctx.Done():
	}
}

// endpoint returns the endpoint as it stands, and a channel that is closed when it may have changed.
func (lim *limiter) endpoint(ctx context.Context) (*store.Endpoint, <-chan struct{}, error) {
	_, changed := lim.store.Watch(store.EndpointsTopic)
	endpoints, err := lim.store.Endpoints(ctx)
	if err != nil {
		return nil, nil, err
	}
	if e := endpoints.ByID[lim.endpointID]; e != nil {
		return e, changed, nil
	}
	return nil, nil, errRemoved
}

// acquire waits for a slot for a job, whose event need not be loaded.
func (lim *limiter) acquire(ctx context.Context, job store.Job) (slot, error) {
	lim.mu.Lock()
	lim.waiting[classOf(job)]++
	lim.mu.Unlock()
	defer lim.update(func() { lim.waiting[classOf(job)]-- })

	for ctx.Err() == nil {
		e, changed, err := lim.endpoint(ctx)
		if err != nil {
			return slot{}, err
		}
		s, refused := lim.tryAcquire(e, job, time.Now())
		if s.endpoint != nil {
			return s, nil
		}
		refused.wait(ctx, changed, nil)
	}
	return slot{}, ctx.Err()
}

// tryAcquire takes a slot if it may. If not, it returns the zero slot and a refusal.
func (lim *limiter) tryAcquire(e *store.Endpoint, job store.Job, now time.Time) (slot, refusal) {
	lim.mu.Lock()
	defer lim.mu.Unlock()

	s := slot{endpoint: e, class: classOf(job)}
	if open, retryAt := lim.admits(e, s.class, now); !open {
		return slot{}, refusal{retryAt: retryAt, slotFreed: lim.nextChange()}
	}
	if job.Large() {
		s.bytes = job.Size
		if freed := lim.budget.take(s.bytes, lim.ceiling(s.class)); freed != nil {
			return slot{}, refusal{slotFreed: lim.nextChange(), bytesFreed: freed}
		}
	}
	if retryAt := lim.takeToken(e.RatePerSecond, now); !retryAt.IsZero() {
		lim.budget.giveBack(s.bytes)
		return slot{}, refusal{retryAt: retryAt, slotFreed: lim.nextChange()}
	}
	if lim.sending < e.MaxConcurrency {
		lim.lastStart = now
	}
	lim.sending++
	lim.bytes += s.bytes
	return s, refusal{}
}

// admits reports whether the endpoint's state and slots let a job of a class start. If they do not
// but time alone will change that, retryAt says when. The caller must hold mu.
func (lim *limiter) admits(e *store.Endpoint, c class, now time.Time) (open bool, retryAt time.Time) {
	if !e.Health.Probing() {
		lim.probes, lim.lastProbe, lim.nextProbe = 0, classUrgent, time.Time{}
	}
	limit, notBefore := e.MaxConcurrency, time.Time{}
	switch {
	case c == classUrgent && lim.sending >= limit:
		limit, notBefore = limit+extraSlots, lim.lastStart.Add(stuckAfter)
	case c != classUrgent && e.Health.Probing():
		limit, notBefore = 1, lim.nextProbe
	}
	switch {
	case !e.Enabled, lim.blocks > 0, lim.sending >= limit, lim.unrecorded >= maxUnrecorded, lim.moreUrgentWaits(c):
		return false, time.Time{}
	case now.Before(e.Health.PausedUntil):
		return false, e.Health.PausedUntil
	}
	return !now.Before(notBefore), notBefore
}

// ceiling is how much of the budget may be in use once a job of a class has started. The caller
// must hold mu.
func (lim *limiter) ceiling(c class) int {
	switch {
	case c == classUrgent:
		return ceilingUrgent
	case lim.bytes > 0:
		return ceilingFurther
	case lim.hanging:
		return ceilingHanging
	}
	return ceilingFirst
}

// order lists the classes, most urgent first. While an endpoint is probed, the retries of questions
// take only every other probe: if it fails only those, another event can still show that it is up.
func (lim *limiter) order() [classCount]class {
	lim.mu.Lock()
	defer lim.mu.Unlock()
	return orderAfter(lim.lastProbe)
}

func orderAfter(lastProbe class) [classCount]class {
	if lastProbe == classQuestion {
		return [...]class{classUrgent, classFirstTry, classRetry, classQuestion}
	}
	return [...]class{classUrgent, classQuestion, classFirstTry, classRetry}
}

// moreUrgentWaits reports whether a caller of a more urgent class is waiting. The caller must hold mu.
func (lim *limiter) moreUrgentWaits(c class) bool {
	for _, other := range orderAfter(lim.lastProbe) {
		if other == c {
			break
		}
		if lim.waiting[other] > 0 {
			return true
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
func (lim *limiter) release(s slot) { lim.update(func() { lim.free(s) }) }

// free frees a slot. The caller must hold mu.
func (lim *limiter) free(s slot) {
	lim.sending--
	lim.bytes -= s.bytes
	lim.budget.giveBack(s.bytes)
}

// sent frees a slot in which an attempt was made. Once that attempt is committed, the caller must
// call recorded. If block is set, no other attempt starts until then.
func (lim *limiter) sent(s slot, a webhook.Attempt, block bool) {
	lim.update(func() {
		lim.free(s)
		lim.hanging = a.Status == 0
		lim.unrecorded++
		if block {
			lim.blocks++
		}
		if s.endpoint.Health.Probing() && s.class != classUrgent {
			lim.nextProbe = a.Started.Add(webhook.ProbeDelay(lim.probes))
			lim.probes, lim.lastProbe = lim.probes+1, s.class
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

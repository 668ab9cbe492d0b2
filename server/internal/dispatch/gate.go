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

// A gate says when this node may start an attempt on one endpoint. It applies
// the endpoint's concurrency and rate limits, its pause and its probing.
type gate struct {
	store      *store.Store
	endpointID string

	mu         sync.Mutex
	sending    int
	unrecorded int
	stalls     int                  // attempts whose record must be written before any more start
	waiting    [store.Retry + 1]int // by priority
	probes     int
	lastProbe  store.Priority
	nextProbe  time.Time
	limiter    *rate.Limiter
	opened     chan struct{} // closed when a waiter should look again
}

// enter waits for a turn and returns the endpoint as it then stands. The caller
// must end the turn with leave or sent.
func (g *gate) enter(ctx context.Context, priority store.Priority) (*store.Endpoint, error) {
	g.mu.Lock()
	g.waiting[priority]++
	g.mu.Unlock()
	defer g.change(func() { g.waiting[priority]-- })

	for ctx.Err() == nil {
		_, changed := g.store.Watch(store.EndpointsTopic)
		endpoints, err := g.store.Endpoints(ctx)
		if err != nil {
			return nil, err
		}
		endpoint := endpoints.ByID[g.endpointID]
		if endpoint == nil {
			return nil, errRemoved
		}
		admitted, retryAt, opened := g.try(endpoint, priority, time.Now())
		if admitted {
			return endpoint, nil
		}
		select {
		case <-opened:
		case <-changed:
		case <-alarm(retryAt):
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// try takes a turn, or says when to try again: at a time, if not zero, or when
// the channel closes.
func (g *gate) try(e *store.Endpoint, priority store.Priority, now time.Time) (admitted bool, retryAt time.Time, opened <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()

	limit := e.MaxConcurrency
	if e.Health.Probing() {
		limit = 1
	} else {
		g.probes, g.lastProbe, g.nextProbe = 0, 0, time.Time{}
	}
	switch {
	case !e.Enabled, g.stalls > 0, g.sending >= limit, g.unrecorded >= maxUnrecorded, g.outranked(priority):
	case now.Before(e.Health.PausedUntil):
		retryAt = e.Health.PausedUntil
	case now.Before(g.nextProbe):
		retryAt = g.nextProbe
	default:
		if retryAt = g.takeToken(e.RatePerSecond, now); retryAt.IsZero() {
			g.sending++
			return true, retryAt, nil
		}
	}
	return false, retryAt, g.nextChange()
}

// order lists the priorities, most urgent first. Prompts take only every other
// probe, in case it is just those that the endpoint rejects.
func (g *gate) order() [3]store.Priority {
	g.mu.Lock()
	defer g.mu.Unlock()
	return orderAfter(g.lastProbe)
}

func orderAfter(probe store.Priority) [3]store.Priority {
	if probe == store.Prompt {
		return [...]store.Priority{store.FirstTry, store.Retry, store.Prompt}
	}
	return [...]store.Priority{store.Prompt, store.FirstTry, store.Retry}
}

func (g *gate) outranked(priority store.Priority) bool {
	for _, other := range orderAfter(g.lastProbe) {
		if g.waiting[other] > 0 {
			return other != priority
		}
	}
	return false
}

// takeToken returns zero if the rate allows an attempt now, and else when it will.
func (g *gate) takeToken(perSecond float64, now time.Time) time.Time {
	if perSecond == 0 {
		return time.Time{}
	}
	if g.limiter == nil || g.limiter.Limit() != rate.Limit(perSecond) {
		// A burst of 20 ms lets a high rate make up for late timers.
		g.limiter = rate.NewLimiter(rate.Limit(perSecond), 1+int(min(perSecond/50, 1e6)))
	}
	if g.limiter.AllowN(now, 1) {
		return time.Time{}
	}
	seconds := min((1-g.limiter.TokensAt(now))/perSecond, maxSleep.Seconds())
	return now.Add(time.Duration(seconds * float64(time.Second)))
}

// leave ends a turn in which nothing was sent.
func (g *gate) leave() { g.change(func() { g.sending-- }) }

// sent ends a turn in which an attempt was made on e. The caller must call
// recorded, with the same stall, once that is on disk.
func (g *gate) sent(e *store.Endpoint, priority store.Priority, a webhook.Attempt, stall bool) {
	g.change(func() {
		g.sending--
		g.unrecorded++
		if stall {
			g.stalls++
		}
		if e.Health.Probing() {
			g.nextProbe = a.Started.Add(webhook.ProbeDelay(g.probes))
			g.probes, g.lastProbe = g.probes+1, priority
		}
	})
}

func (g *gate) stall() { g.change(func() { g.stalls++ }) }

func (g *gate) recorded(stalled bool) {
	g.change(func() {
		g.unrecorded--
		if stalled {
			g.stalls--
		}
	})
}

// awaitIdle returns once every attempt is recorded, or ctx ends.
func (g *gate) awaitIdle(ctx context.Context) {
	for ctx.Err() == nil {
		g.mu.Lock()
		busy, changed := g.sending+g.unrecorded > 0, g.nextChange()
		g.mu.Unlock()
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
func (g *gate) nextChange() <-chan struct{} {
	if g.opened == nil {
		g.opened = make(chan struct{})
	}
	return g.opened
}

func (g *gate) change(apply func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	apply()
	if g.opened != nil {
		close(g.opened)
		g.opened = nil
	}
}

// alarm fires at a time, or sooner if that is far off. For the zero time it never does.
func alarm(at time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(min(time.Until(at), maxSleep))
}

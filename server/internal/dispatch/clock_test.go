package dispatch

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

const year = 365 * 24 * time.Hour

// failAYearAhead has each attempt fail, and stamps it as by a clock that is a year fast.
func (r *rig) failAYearAhead(retryAfter time.Duration) {
	r.replyWith(webhook.Attempt{Status: 503, RetryAfter: retryAfter, Started: time.Now().Add(year)})
}

func TestARestartMendsOnlyTheTimesThatNoScheduleCanHavePlanned(t *testing.T) {
	withRig(t, retryOnceInTenHours, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 503})
		r.publish(1, "a.sound")
		r.after(0)
		r.failAYearAhead(5 * time.Minute)
		ahead := r.publish(1, "a.ahead")
		r.after(0)

		r.stop()
		r.replyWith(webhook.Attempt{Status: 204})
		r.start()
		sent := r.after(time.Hour)
		r.want("sent", ids(sent), ahead)
		r.want("once the pause had lasted as long as was asked", times(sent), "[5m0s]")
		r.want("sent on schedule", len(r.after(12*time.Hour)), 1)
	})
}

func TestTimesAreMendedWhenTheClockIsSetBackWhileRunning(t *testing.T) {
	withRig(t, func(e *store.Endpoint) { e.RetrySeconds = []float64{1, 60} }, func(r *rig) {
		var fastBy atomic.Int64
		fastBy.Store(int64(year))
		ctx, stop := context.WithCancel(r.t.Context())
		defer stop()
		go r.dispatcher.watchClock(ctx, func() time.Time { return store.Now().Add(time.Duration(fastBy.Load())) })
		r.after(time.Hour) // With nothing pending, the watch stops until the next event.

		r.failAYearAhead(0)
		r.publish(1, "a.b")
		r.want("before the jump", len(r.after(time.Minute)), 1)
		r.replyWith(webhook.Attempt{Status: 503})
		fastBy.Store(0)
		r.want("just after it", len(r.after(maxSleep)), 1)
		r.want("the retry after that", len(r.after(2*time.Minute)), 1)
	})
}

func TestAPauseIsNeverLongerThanTheLongest(t *testing.T) {
	now := time.Unix(1e9, 0)
	if got := withPauseMended(webhook.Health{PausedUntil: now.Add(year)}, now); got.PausedUntil.Sub(now) != webhook.MaxPause {
		t.Errorf("it ends at %v", got.PausedUntil)
	}
}

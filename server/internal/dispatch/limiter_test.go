package dispatch

import (
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func TestWhoGetsASlot(t *testing.T) {
	now := time.Unix(1e9, 0)
	later, down := now.Add(time.Minute), webhook.Health{Failures: 10}
	allWait := [...]int{store.PriorityQuestion: 1, store.PriorityFirstTry: 1, store.PriorityRetry: 1}
	for name, c := range map[string]struct {
		limiter *limiter
		health  webhook.Health
		want    [3]bool // for a question, a first try and a retry
		retryAt time.Time
	}{
		"a slot is free":                {limiter: &limiter{sending: 1}, want: [3]bool{true, true, true}},
		"all are in use":                {limiter: &limiter{sending: 2}},
		"too many are unrecorded":       {limiter: &limiter{unrecorded: maxUnrecorded}},
		"a reply must be recorded":      {limiter: &limiter{blocks: 1}},
		"paused":                        {limiter: &limiter{}, health: webhook.Health{PausedUntil: later}, retryAt: later},
		"a probe is in flight":          {limiter: &limiter{sending: 1}, health: down},
		"between probes":                {limiter: &limiter{nextProbe: later}, health: down, retryAt: later},
		"up again":                      {limiter: &limiter{nextProbe: later}, want: [3]bool{true, true, true}},
		"every priority waits":          {limiter: &limiter{waiting: allWait}, want: [3]bool{true, false, false}},
		"a question was the last probe": {limiter: &limiter{waiting: allWait, lastProbe: store.PriorityQuestion}, health: down, want: [3]bool{false, true, false}},
	} {
		e := &store.Endpoint{Enabled: true, MaxConcurrency: 2, Health: c.health}
		for i, want := range c.want {
			got, retryAt, _ := c.limiter.tryAcquire(e, store.Priority(i+1), now)
			if got != want || !retryAt.Equal(c.retryAt) {
				t.Errorf("%s: priority %d got %v and %v, want %v and %v", name, i+1, got, retryAt, want, c.retryAt)
			}
			if got {
				c.limiter.release()
			}
		}
	}
}

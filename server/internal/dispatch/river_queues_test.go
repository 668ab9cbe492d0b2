package dispatch

import (
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func TestANodeHoldsOnlyTheJobsThatItCouldSend(t *testing.T) {
	now := time.Now()
	var down webhook.Health
	for !down.Probing() {
		down = down.After(webhook.Attempt{Started: now, Status: 503, Error: "503"})
	}
	ordinary := store.Job{Priority: store.PriorityFirstTry}
	question := store.Job{Priority: store.PriorityQuestion}
	questionRetry := store.Job{Priority: store.PriorityQuestion, Failures: 1}
	const full = 8 + maxUnrecorded
	for name, c := range map[string]struct {
		job    store.Job
		health webhook.Health
		rate   float64
		want   int
	}{
		"healthy":                 {job: ordinary, want: full},
		"paused":                  {job: question, health: webhook.Health{PausedUntil: now.Add(time.Minute)}, want: 0},
		"paused for a moment":     {job: ordinary, health: webhook.Health{PausedUntil: now.Add(time.Second)}, want: full},
		"probed":                  {job: ordinary, health: down, want: probeWorkers},
		"probed, question retry":  {job: questionRetry, health: down, want: probeWorkers},
		"probed, new question":    {job: question, health: down, want: full},
		"limited to one a second": {job: ordinary, rate: 1, want: 10},
	} {
		e := &store.Endpoint{Enabled: true, MaxConcurrency: 8, RatePerSecond: c.rate, Health: c.health}
		if got := workersFor(c.job.RiverQueue(), e, now); got != c.want {
			t.Errorf("%s: %d workers, want %d", name, got, c.want)
		}
		e.Enabled = false
		if got := workersFor(c.job.RiverQueue(), e, now); got != 0 {
			t.Errorf("%s and disabled: %d workers", name, got)
		}
	}
}

package dispatch

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

var jobOfClass = [classCount]store.Job{
	{Priority: store.PriorityQuestion}, {Priority: store.PriorityQuestion, Failures: 1}, {Priority: store.PriorityFirstTry}, {Priority: store.PriorityRetry},
}

func TestWhoGetsASlot(t *testing.T) {
	now := time.Unix(1e9, 0)
	later, down := now.Add(time.Minute), webhook.Health{Failures: 10}
	othersWait := [classCount]int{classQuestion: 1, classFirstTry: 1, classRetry: 1}
	for name, c := range map[string]struct {
		limiter *limiter
		health  webhook.Health
		want    string // for each class, most urgent first: admitted, refused, or refused until a time
	}{
		"a slot is free":                {limiter: &limiter{sending: 1}, want: "yes yes yes yes"},
		"all have just been taken":      {limiter: &limiter{sending: 2, lastStart: now}, want: "250ms no no no"},
		"all are stuck":                 {limiter: &limiter{sending: 2, lastStart: now.Add(-stuckAfter)}, want: "yes no no no"},
		"so are the extra ones":         {limiter: &limiter{sending: 2 + extraSlots}, want: "no no no no"},
		"too many are unrecorded":       {limiter: &limiter{unrecorded: maxUnrecorded}, want: "no no no no"},
		"a reply must be recorded":      {limiter: &limiter{blocks: 1}, want: "no no no no"},
		"paused":                        {limiter: &limiter{}, health: webhook.Health{PausedUntil: later}, want: "1m0s 1m0s 1m0s 1m0s"},
		"a probe is in flight":          {limiter: &limiter{sending: 1}, health: down, want: "yes no no no"},
		"between probes":                {limiter: &limiter{nextProbe: later}, health: down, want: "yes 1m0s 1m0s 1m0s"},
		"up again":                      {limiter: &limiter{nextProbe: later}, want: "yes yes yes yes"},
		"the other classes wait":        {limiter: &limiter{waiting: othersWait}, want: "yes yes no no"},
		"a question was the last probe": {limiter: &limiter{waiting: othersWait, lastProbe: classQuestion}, health: down, want: "yes no yes no"},
	} {
		e := &store.Endpoint{Enabled: true, MaxConcurrency: 2, Health: c.health}
		var got []string
		for _, job := range jobOfClass {
			switch s, refused := c.limiter.tryAcquire(e, job, now); {
			case s.endpoint != nil:
				got = append(got, "yes")
				c.limiter.release(s)
			case refused.retryAt.IsZero():
				got = append(got, "no")
			default:
				got = append(got, refused.retryAt.Sub(now).String())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestEndpointsThatHangLeaveBytesForOthersAndForQuestions(t *testing.T) {
	const size = 1 << 20
	var shared budget
	e := &store.Endpoint{Enabled: true, MaxConcurrency: 32}
	// fill has some endpoints each start all the large jobs that they may, and counts those.
	fill := func(endpoints int, hanging bool, c class) (started int) {
		job := jobOfClass[c]
		job.Size = size
		for range endpoints {
			lim := &limiter{budget: &shared, hanging: hanging}
			for s, _ := lim.tryAcquire(e, job, time.Now()); s.endpoint != nil; s, _ = lim.tryAcquire(e, job, time.Now()) {
				started++
			}
		}
		return started
	}
	got := []int{fill(1, true, classFirstTry), fill(1000, true, classRetry), fill(1, false, classFirstTry), fill(1000, false, classFirstTry), fill(1000, false, classUrgent)}
	if want := []int{8, 8, 1, 15, 8}; !slices.Equal(got, want) || shared.used != ceilingUrgent {
		t.Errorf("started %v with %d bytes, want %v", got, shared.used, want)
	}
	if s, _ := (&limiter{budget: &shared}).tryAcquire(e, jobOfClass[classRetry], time.Now()); s.endpoint == nil {
		t.Error("a small event waits for the budget")
	}
}

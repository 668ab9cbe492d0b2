package webhook_test

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/askhook/askhook/webhook"
)

func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

func failureAt(at time.Time) webhook.Attempt {
	return webhook.Attempt{Started: at, Status: 503, Error: "replied 503"}
}

func TestTheDefaultScheduleAndItsJitter(t *testing.T) {
	now := time.Unix(1e9, 0)
	for used, want := range []string{"1s", "5s", "30s", "5m", "30m", "2h", "5h", "10h", "24h"} {
		delay, _ := time.ParseDuration(want)
		for jitter, want := range map[float64]time.Duration{-1: delay / 5 * 4, 0: delay, 1: delay / 5 * 6} {
			if at, next := (webhook.Retry{Used: used}).Next(failureAt(now), webhook.Health{}, jitter); at.Sub(now) != want || next.Used != used+1 {
				t.Errorf("retry %d with jitter %v comes after %v as number %d, want %v", used+1, jitter, at.Sub(now), next.Used, want)
			}
		}
	}
	for _, spent := range []webhook.Retry{{Used: 9}, {Schedule: []time.Duration{}}, {Schedule: []time.Duration{0}, Used: 1, Prompt: true}} {
		if at, _ := spent.Next(failureAt(now), webhook.Health{}, 0); !at.IsZero() {
			t.Errorf("%+v is retried", spent)
		}
	}
}

func TestOnlyTimeSpentProbingCountsTowardDisabling(t *testing.T) {
	for gap, wantProbes := range map[time.Duration]int{time.Minute: 5 * 24 * 60, 7 * 24 * time.Hour: 5 * 24 * 30} {
		var health webhook.Health
		for now := time.Unix(1e9, 0); health.Verdict(failureAt(now)) == ""; now = now.Add(gap) {
			health = health.After(failureAt(now))
		}
		if probes := health.Failures - 10; probes != wantProbes {
			t.Errorf("with a probe every %v it is disabled after %d, want %d", gap, probes, wantProbes)
		}
	}
}

func TestTheRetryPolicyKeepsItsPromises(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		retry := webhook.Retry{Prompt: rapid.Bool().Draw(t, "prompt")}
		if rapid.Bool().Draw(t, "own schedule") {
			retry.Schedule = rapid.SliceOfN(rapid.SampledFrom([]time.Duration{0, time.Second, time.Hour}), 0, 20).Draw(t, "schedule")
		}
		health := webhook.Health{Failures: rapid.IntRange(0, 12).Draw(t, "failures")}
		now := time.Unix(1e9, 0)

		for probe := range 40 {
			a := failureAt(now)
			a.Duration = time.Duration(rapid.Int64Range(0, 15e9).Draw(t, "duration"))
			a.RetryAfter = rapid.SampledFrom([]time.Duration{0, 0, time.Second, 48 * time.Hour}).Draw(t, "retry after")
			end := now.Add(a.Duration)
			at, next := retry.Next(a, health, rapid.Float64Range(-1, 1).Draw(t, "jitter"))
			after, free := health.After(a), health.Probing() || now.Before(retry.Planned)

			switch {
			case free && (next.Used != retry.Used || at.IsZero()):
				t.Fatalf("a probe or an early attempt was charged: %+v, then %+v at %v", retry, next, at)
			case !free && !at.IsZero() && next.Used != retry.Used+1:
				t.Fatalf("a failure moved the schedule from %d to %d", retry.Used, next.Used)
			case retry.Prompt && retry.Schedule == nil && (at.IsZero() || at.Sub(end) > time.Minute):
				t.Fatalf("a prompt that failed at %v goes again at %v", end, at)
			case !at.IsZero() && at.Before(now):
				t.Fatalf("the retry at %v is before the failure at %v", at, now)
			case after.PausedUntil.Before(health.PausedUntil) || after.PausedUntil.Sub(end) > time.Hour:
				t.Fatalf("at %v the pause moved from %v to %v", end, health.PausedUntil, after.PausedUntil)
			case a.RetryAfter > 0 && after.PausedUntil.Sub(end) < min(a.RetryAfter, time.Hour):
				t.Fatalf("Retry-After %v at %v pauses until %v", a.RetryAfter, end, after.PausedUntil)
			case webhook.ProbeDelay(probe) > time.Minute || webhook.ProbeDelay(probe) <= 0:
				t.Fatalf("probe %d waits %v", probe, webhook.ProbeDelay(probe))
			case at.IsZero():
				return
			}
			health, retry, now = after, next, slices.MaxFunc([]time.Time{at, end}, time.Time.Compare)
			if rapid.IntRange(0, 9).Draw(t, "luck") == 9 { // Another delivery gets through, and the backlog drains.
				now = end
				if health = health.After(webhook.Attempt{Started: now, Status: 200}); health.Probing() || health.ProbedFor != 0 {
					t.Fatalf("after a success the health is %+v", health)
				}
			}
		}
	})
}

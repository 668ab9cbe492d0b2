package dispatch

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

func defaults(*store.Endpoint) {}

func retryOnceInTenHours(e *store.Endpoint) { e.RetrySeconds = []float64{36000} }

func TestNoMoreAttemptsRunAtOnceThanTheConcurrencyAllows(t *testing.T) {
	withRig(t, func(e *store.Endpoint) { e.MaxConcurrency = 3 }, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 204, Duration: time.Second})
		r.publish(7, "a.b")
		r.want("starts", times(r.after(time.Minute)), "[0s 0s 0s 1s 1s 1s 2s]")
	})
}

func TestTheRateLimitSpacesAttempts(t *testing.T) {
	withRig(t, func(e *store.Endpoint) { e.RatePerSecond, e.MaxConcurrency = 4, 32 }, func(r *rig) {
		r.publish(5, "a.b")
		r.want("starts", times(r.after(time.Minute)), "[0s 250ms 500ms 750ms 1s]")
	})
}

func TestRetryAfterPausesTheWholeEndpointAcrossARestart(t *testing.T) {
	withRig(t, func(e *store.Endpoint) { e.RetrySeconds = []float64{0} }, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 429, RetryAfter: 5 * time.Minute})
		r.publish(2, "a.b")
		r.want("before the pause", times(r.after(time.Minute)), "[0s]")
		r.replyWith(webhook.Attempt{Status: 204})
		r.stop()
		r.start()
		r.want("after it", times(r.after(time.Hour)), "[5m0s 5m0s]")
	})
}

func TestNothingFollowsA410(t *testing.T) {
	withRig(t, defaults, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 410})
		r.publish(5, "a.b")
		r.want("requests", len(r.after(time.Hour)), 1)
		r.want("why it is disabled", r.stored().DisabledReason, "it replied 410 Gone")
	})
}

func TestADownEndpointIsProbedWithoutUsingItsRetriesAndThenDrains(t *testing.T) {
	withRig(t, retryOnceInTenHours, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 503, Duration: time.Millisecond})
		r.publish(10, "a.b")
		probes := r.after(90 * time.Second)[10:]
		var gaps []time.Duration
		for i := range len(probes) - 1 {
			gaps = append(gaps, probes[i+1].at-probes[i].at)
		}
		r.want("gaps between probes", gaps, "[1s 2s 4s 8s 16s 25s 25s]")
		r.want("events probed with", distinct(ids(probes)), len(probes))

		r.after(10 * time.Minute)
		r.want("pending", r.count(openapi.DeliveryPending), 10)
		r.replyWith(webhook.Attempt{Status: 204})
		r.want("requests once it is up", len(r.after(25*time.Second)), 10)
		r.want("delivered", r.count(openapi.DeliveryDelivered), 10)
	})
}

func TestEventsThatAlwaysFailNeitherBlockOthersNorFailEarly(t *testing.T) {
	withRig(t, func(e *store.Endpoint) { retryOnceInTenHours(e); e.MaxConcurrency = 32 }, func(r *rig) {
		r.replyBy(func(e webhook.Event) webhook.Attempt {
			if e.Type == "a.welcome" {
				return webhook.Attempt{Status: 204}
			}
			return webhook.Attempt{Status: 503, Duration: 100 * time.Millisecond}
		})
		for range 15 {
			r.ask()
			r.publish(1, "a.rejected")
		}
		for round := range 2 {
			r.after(time.Minute)
			r.want("probing", r.stored().Health.Probing(), true)
			r.publish(1, "a.welcome")
			r.after(time.Minute)
			r.want("delivered", r.count(openapi.DeliveryDelivered), round+1)
		}
		r.want("failed", r.count(openapi.DeliveryFailed), 0)
	})
}

func TestABacklogOfSeveralWindowsIsSentOnceInOrderAndAQuestionOvertakesIt(t *testing.T) {
	withRig(t, defaults, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 204, Duration: time.Second})
		published := r.publish(2*windowJobs+10, "a.b")
		sent := r.after(1500 * time.Millisecond)
		r.ask()
		published = append(published, r.publish(1, "a.b")...)
		r.replyWith(webhook.Attempt{Status: 204})
		sent = append(sent, r.after(time.Minute)...)

		r.want("the request after the question was asked", sent[2].Type, openapi.TypeClarify)
		r.want("the others", ids(slices.Delete(sent, 2, 3)), published)
		r.want("backlog", must(r.db.Backlog(r.t.Context(), r.endpoint.ID)), 0)
	})
}

func TestAStopWaitsBrieflyAndWhatItCutsShortIsSentAgain(t *testing.T) {
	withRig(t, defaults, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 204, Duration: time.Minute})
		published := r.publish(1, "a.b")
		r.after(0)
		r.stop()
		r.want("the stop took", time.Since(r.began), stopGrace)
		r.replyWith(webhook.Attempt{Status: 204})
		r.start()
		r.want("sent again", ids(r.after(0)), published)
		r.want("failures", r.stored().Health.Failures, 0)
	})
}

func TestBringingABacklogForwardGoesOnAfterARestart(t *testing.T) {
	withRig(t, retryOnceInTenHours, func(r *rig) {
		const waiting = 2*store.BacklogChunk + 1
		r.replyWith(webhook.Attempt{Status: 400})
		r.publish(waiting, "a.b")
		r.after(time.Minute)
		r.stop()

		r.db = must(store.OpenSQLite(r.t.Context(), r.path, slog.New(slog.DiscardHandler)))
		r.write(func(tx *store.Tx) { tx.MakeBacklogDue(r.endpoint.ID) })
		left := must(r.db.DueAfter(r.t.Context(), r.endpoint.ID, store.Now(), func(store.Job) bool { return true }))
		r.want("left by the one write", len(left), waiting-store.BacklogChunk)
		r.check(r.db.Close())

		r.replyWith(webhook.Attempt{Status: 204})
		r.start()
		r.want("sent", len(r.after(time.Second)), waiting)
		r.want("nothing is left to do", r.stored().BacklogDue.IsZero(), true)
	})
}

func TestAQuestionWaitsForARetryAfter(t *testing.T) {
	withRig(t, retryOnceInTenHours, func(r *rig) {
		r.replyWith(webhook.Attempt{Status: 429, RetryAfter: 5 * time.Minute})
		r.publish(1, "a.b")
		r.after(time.Minute)
		r.replyWith(webhook.Attempt{Status: 204})
		r.ask()
		r.want("sent", times(r.after(time.Hour)), "[5m0s]")
	})
}

func TestARetryIsARepeatForTwoSeconds(t *testing.T) {
	withRig(t, defaults, func(r *rig) {
		r.publish(1, "a.b")
		r.after(0)
		id := must(r.db.Deliveries(r.t.Context(), store.DeliveryFilter{}, store.Range{Limit: 1})).Items[0].ID
		var sent []request
		for range 4 {
			must(r.dispatcher.Retry(r.t.Context(), id))
			sent = append(sent, r.after(1100*time.Millisecond)...)
		}
		r.want("sent", times(sent), "[0s 2.2s]")
	})
}

//go:build e2e

package server_test

// These tests wait for seconds of real time, since synctest's clock cannot drive PostgreSQL
// or River. `make e2e` runs them on PostgreSQL. On SQLite, the tests beside dispatch and inbox
// check the same promises without waiting.

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
)

func TestTheRateLimitSpacesAttempts(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"rate_per_second": 5`, replies(204))
	start := time.Now()
	var last hook
	for range 6 {
		r.publish("a.b")
	}
	for range 6 {
		last = rec.next()
	}
	if took := last.at.Sub(start); took < time.Second {
		t.Errorf("6 attempts at 5 a second took %v", took)
	}
}

func TestRetryAfterPausesTheWholeEndpointAcrossARestart(t *testing.T) {
	r := newRig(t)
	var served atomic.Int32
	rec := r.subscribe(`"retry_schedule_seconds": [0]`, func(w http.ResponseWriter, _ *http.Request) {
		if served.Add(1) == 1 {
			w.Header().Set("Retry-After", "5")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	r.publish("a.b")
	first := rec.next()
	eventually(t, "it is paused", func() bool { return rec.health().State == openapi.EndpointPaused })
	r.restart()
	r.publish("a.b")
	for range 2 {
		if gap := rec.next().at.Sub(first.at); gap < 5*time.Second {
			t.Errorf("a request came after %v", gap)
		}
	}
}

func TestADownEndpointIsProbedWithoutUsingAttemptsAndThenDrains(t *testing.T) {
	r := newRig(t)
	status, respond := switched(503)
	rec := r.subscribe(`"max_concurrency": 1, "retry_schedule_seconds": [36000]`, respond)
	for range 10 {
		r.publish("a.b")
	}
	for range 10 {
		rec.next()
	}

	// With ten hours to the one retry, only probes can come now.
	probes := []hook{rec.next(), rec.next(), rec.next(), rec.next(), rec.next()}
	if gap := probes[4].at.Sub(probes[3].at); probes[3].ID == probes[4].ID || gap < time.Second {
		t.Errorf("probed %s and, %v later, %s", probes[3].ID, gap, probes[4].ID)
	}
	if h := rec.health(); h.State != openapi.EndpointProbing || h.Backlog != 10 {
		t.Errorf("health = %+v", h)
	}
	status.Store(204)
	rec.await(10, openapi.DeliveryDelivered)
}

func TestEventsThatAlwaysFailNeitherBlockOthersNorFailEarly(t *testing.T) {
	r := newRig(t)
	const rejected = 30 // Probing through them all would take ten minutes.
	var inFlight sync.WaitGroup
	inFlight.Add(rejected)
	var served atomic.Int32
	rec := r.subscribe(`"retry_schedule_seconds": [36000], "timeout_seconds": 60`, func(w http.ResponseWriter, request *http.Request) {
		if served.Add(1) <= rejected {
			inFlight.Done()
			inFlight.Wait()
		}
		if body := must(io.ReadAll(request.Body)); !bytes.Contains(body, []byte("a.welcome")) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	for range rejected / 2 {
		r.ask(whichDatabase)
		r.publish("a.rejected")
	}
	for round := range 2 {
		eventually(t, "it is probed", func() bool { return rec.health().State == openapi.EndpointProbing })
		r.publish("a.welcome")
		rec.await(round+1, openapi.DeliveryDelivered)
	}
	if failed := rec.deliveries(openapi.DeliveryFailed); len(failed) != 0 {
		t.Errorf("%d failed ten hours before their retry", len(failed))
	}
}

func TestALeaseRunsOnlyWhileNobodyWaits(t *testing.T) {
	r := newRig(t)
	q := r.ask(`{"question": "Which?", "lease_seconds": 3}`)
	if got := get[openapi.Question](r, "/v1/questions/"+q.ID+"?wait=5"); got.Status != openapi.QuestionPending {
		t.Fatalf("with a waiter it became %s", got.Status)
	}
	eventually(t, "it is abandoned", func() bool {
		return get[openapi.Question](r, "/v1/questions/"+q.ID).CancelReason == openapi.ReasonAbandoned
	})
}

func TestARestartKeepsQuestionsAndStartsLeasesAfresh(t *testing.T) {
	r := newRig(t)
	q := r.ask(`{"question": "Which?", "lease_seconds": 8}`)
	r.stop()
	time.Sleep(time.Until(q.CreatedAt.Add(8 * time.Second)))
	r.start()
	r.answer(q, `{"text": "still here"}`).want(200)
}

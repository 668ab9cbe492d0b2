package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
)

func (rec *receiver) recoverAll() openapi.Recovery {
	rec.r.t.Helper()
	return as[openapi.Recovery](rec.r.call("POST "+rec.path+"/recover", `{"since": "2020-01-01T00:00:00Z"}`).want(202))
}

func (r *rig) retry(d openapi.Delivery) reply {
	return r.call("POST /v1/deliveries/"+d.ID+"/retry", "")
}

func (rec *receiver) awaitFailures(count int) {
	rec.r.t.Helper()
	eventually(rec.r.t, "the attempts have failed", func() bool { return rec.health().ConsecutiveFailures == count })
}

func TestRecoverSendsWhatWaitsForARetry(t *testing.T) {
	r := newRig(t)
	status, respond := switched(400)
	rec := r.subscribe(`"retry_schedule_seconds": [36000]`, respond)
	const waiting = store.BacklogChunk + 1
	for range waiting {
		r.publish("a.b")
	}
	rec.awaitFailures(waiting)
	status.Store(204)
	if got := rec.recoverAll(); got != (openapi.Recovery{Deliveries: waiting}) {
		t.Errorf("got %+v", got)
	}
	rec.await(waiting, openapi.DeliveryDelivered)
	if got := len(rec.got); got != 2*waiting {
		t.Errorf("%d requests, want %d", got, 2*waiting)
	}
}

func TestANewURLGetsABacklogOfSeveralChunksAtOnce(t *testing.T) {
	r := newRig(t)
	status, respond := switched(400)
	rec := r.subscribe(`"retry_schedule_seconds": [36000]`, respond)
	const waiting = 2*store.BacklogChunk + 1
	for range waiting {
		r.publish("a.b")
	}
	rec.awaitFailures(waiting)
	status.Store(204)
	r.call("PATCH "+rec.path, `{"url": "`+rec.URL+`/new"}`).want(200)
	rec.await(waiting, openapi.DeliveryDelivered)
}

func TestRecoverDoesNotWaitForAProbe(t *testing.T) {
	r := newRig(t)
	rec := r.probedInVain("no such word")
	if got := rec.recoverAll(); got.Deliveries != 10 {
		t.Errorf("got %+v", got)
	}
	for range 9 {
		rec.next()
	}
	rec.wantNoTimeout()
}

func TestRetryDoesNotWaitForAProbe(t *testing.T) {
	r := newRig(t)
	rec := r.probedInVain("a.welcome")
	r.publish("a.welcome")
	held := rec.deliveries(openapi.DeliveryPending)[0]
	if got := as[openapi.Delivery](r.retry(held).want(202)); held.HeldBy != openapi.HeldByProbing || got.HeldBy != "" {
		t.Errorf("it was held by %q, and after the retry by %q", held.HeldBy, got.HeldBy)
	}
	rec.await(1, openapi.DeliveryDelivered)
	rec.wantNoTimeout()
}

func TestRetryAndRecoverSayUntilWhenAnEndpointIsPaused(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe("", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r.publish("a.b")
	rec.awaitFailures(1)
	until := *rec.health().PausedUntil

	retried := as[openapi.Delivery](r.retry(rec.deliveries("")[0]).want(202))
	if retried.HeldBy != openapi.HeldByPaused || !retried.NextAttemptAt.Equal(until) {
		t.Errorf("paused until %v, and the retry says %+v", until, retried)
	}
	if got := rec.recoverAll(); got.Deliveries != 1 || got.PausedUntil == nil || !got.PausedUntil.Equal(until) {
		t.Errorf("paused until %v, and the recovery says %+v", until, got)
	}
	r.call("PATCH "+rec.path, `{"enabled": false}`).want(200)
	r.retry(retried).refused(409, "endpoint_disabled", "Enable it")
	if got := rec.deliveries("")[0]; got.HeldBy != openapi.HeldByDisabled || len(rec.got) != 1 {
		t.Errorf("after %d requests it is %+v", len(rec.got), got)
	}
}

func TestRecoverLeavesOutWhatAnEndpointNoLongerSubscribesToButRetrySendsIt(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"retry_schedule_seconds": [36000]`, replies(400, 204))
	r.publish("a.waiting")
	rec.awaitFailures(1)
	r.call("PATCH "+rec.path, `{"events": ["b.*"]}`).want(200)
	if got := rec.recoverAll(); got != (openapi.Recovery{NotSubscribed: 1}) {
		t.Errorf("with one that waits, got %+v", got)
	}
	r.retry(rec.await(1, openapi.DeliveryPending)[0]).want(202)
	rec.await(1, openapi.DeliveryDelivered)

	r.call("PATCH "+rec.path, `{"enabled": false, "events": ["a.*", "b.*"]}`).want(200)
	r.publish("a.missed")
	r.publish("b.missed")
	r.call("PATCH "+rec.path, `{"enabled": true, "events": ["b.*"]}`).want(200)
	if got := rec.recoverAll(); got != (openapi.Recovery{Deliveries: 1, NotSubscribed: 1}) {
		t.Errorf("with one that was skipped, got %+v", got)
	}
	rec.await(2, openapi.DeliveryDelivered)
	r.retry(rec.await(1, openapi.DeliverySkipped)[0]).want(202)
	rec.await(3, openapi.DeliveryDelivered)
}

func TestAChangeOfEventsDropsNoPendingDelivery(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"retry_schedule_seconds": [36000]`, replies(400, 204))
	r.publish("a.waiting")
	rec.awaitFailures(1)
	r.call("PATCH "+rec.path, `{"url": "`+rec.URL+`/new", "events": ["b.*"]}`).want(200)
	rec.await(1, openapi.DeliveryDelivered)
}

func TestARepeatedRetrySendsOnce(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe("", replies(204))
	r.publish("a.b")
	d := rec.await(1, openapi.DeliveryDelivered)[0]

	var accepted int
	began := time.Now()
	for range 3 {
		if !as[openapi.Delivery](r.retry(d).want(202)).Repeated {
			accepted++
		}
		d = rec.await(1, openapi.DeliveryDelivered)[0]
	}
	// On a machine so slow that these took seconds, a later one is rightly no repeat.
	allowed := 1 + int(time.Since(began)/(2*time.Second))
	if accepted < 1 || accepted > allowed || len(d.Attempts) != 1+accepted {
		t.Errorf("%d retries were accepted, and there were %d attempts", accepted, len(d.Attempts))
	}
}

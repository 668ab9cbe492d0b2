package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/openapi"
)

func TestARetryHasTheSameIDAndBody(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"timeout_seconds": 2, "retry_schedule_seconds": [0.1, 0.1], "can_answer": true`, replies(503, hang, 200))
	r.ask(whichDatabase)

	first := rec.next()
	for range 2 {
		if again := rec.next(); !bytes.Equal(again.body, first.body) || again.header.Get("webhook-id") != first.ID {
			t.Errorf("got %s, want %s", again.body, first.body)
		}
	}
	var log []string
	for _, a := range rec.await(1, openapi.DeliveryDelivered)[0].Attempts {
		log = append(log, fmt.Sprint(a.Status, a.Ok, a.Error != ""))
	}
	if want := []string{"503 false true", "0 false true", "200 true false"}; !slices.Equal(log, want) {
		t.Errorf("attempts = %q, want %q", log, want)
	}
	var succeeded, failed int
	for _, hour := range get[openapi.EndpointStats](r, rec.path+"/stats").Hours {
		succeeded, failed = succeeded+hour.Succeeded, failed+hour.Failed
	}
	if h := rec.health(); succeeded != 1 || failed != 2 || h.State != openapi.EndpointHealthy || h.LastError == "" || h.LastSuccessAt == nil {
		t.Errorf("%d succeeded, %d failed, health = %+v", succeeded, failed, h)
	}
}

func TestADeliveryKeepsItsIDAcrossARestart(t *testing.T) {
	for name, first := range map[string]int{"failed": 503, "in flight": hang} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			rec := r.subscribe("", replies(first, 204))
			id := r.publish("a.b")
			rec.next()
			r.restart()
			if got := rec.next().ID; got != id {
				t.Errorf("webhook-id = %q, want %q", got, id)
			}
		})
	}
}

func TestADeliveryFailsAtTheEndOfItsScheduleAndCanBeRetried(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"retry_schedule_seconds": [0]`, replies(500, 302, 204))
	r.publish("a.b")
	failed := rec.await(1, openapi.DeliveryFailed)[0]
	if len(failed.Attempts) != 2 || failed.NextAttemptAt != nil {
		t.Errorf("got %+v", failed)
	}
	r.call("POST /v1/deliveries/"+failed.ID+"/retry", "").want(202)
	rec.await(1, openapi.DeliveryDelivered)
	if got := get[openapi.Delivery](r, "/v1/deliveries/"+failed.ID); len(got.Attempts) != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestABacklogLargerThanMemoryArrivesOnceWithQuestionsFirst(t *testing.T) {
	r := newRig(t)
	open := make(chan struct{})
	rec := r.subscribe(`"max_concurrency": 1, "timeout_seconds": 60`, func(http.ResponseWriter, *http.Request) { <-open })
	const backlog = 1500
	client := r.Client(r.AgentToken())
	inParallel(t, backlog, func(int) error {
		_, err := client.PublishWithResponse(t.Context(), nil, openapi.NewEvent{Type: "a.b"})
		return err
	})
	r.ask(whichDatabase)
	if got := rec.health().Backlog; got != backlog+1 {
		t.Errorf("backlog = %d, want %d", got, backlog+1)
	}
	close(open)

	seen := map[string]bool{}
	for i := range backlog + 1 {
		got := rec.next()
		if seen[got.ID] {
			t.Fatalf("%s came twice", got.ID)
		}
		// River takes a prompt only once a worker has recorded its attempt.
		if seen[got.ID] = true; got.Type == openapi.TypeClarify && (i > 300 || i > 1 && postgresURL == "") {
			t.Errorf("the prompt came after %d others", i)
		}
	}
	eventually(t, "the backlog is empty", func() bool { return rec.health().Backlog == 0 })
	if extra := len(rec.got); extra != 0 {
		t.Errorf("%d more came", extra)
	}
}

func TestAHangingEndpointKeepsToItsConcurrencyAndHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	hanging := r.subscribe(`"max_concurrency": 3, "timeout_seconds": 60`, replies(hang))
	healthy := r.subscribe("", replies(204))
	for range 400 {
		r.publish("a.b")
	}
	healthy.await(400, openapi.DeliveryDelivered)
	if got := len(hanging.got); got != 3 {
		t.Errorf("the hanging endpoint has %d requests, want 3", got)
	}
}

func TestDisablingAHangingEndpointHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	hanging := r.subscribe(`"timeout_seconds": 60`, replies(hang))
	r.publish("a.b")
	hanging.next()
	r.call("PATCH "+hanging.path, `{"enabled": false}`).want(200)
	healthy := r.subscribe("", replies(204))
	r.publish("a.b")
	healthy.await(1, openapi.DeliveryDelivered)
	if attempts := hanging.deliveries(openapi.DeliveryPending)[0].Attempts; len(attempts) != 0 {
		t.Errorf("it waited until the other had timed out: %+v", attempts)
	}
}

func TestTheRetryOfASettledQuestionIsSkipped(t *testing.T) {
	r := newRig(t)
	answered := make(chan struct{})
	rec := r.subscribe(`"events": ["on_clarify"]`, func(w http.ResponseWriter, _ *http.Request) {
		<-answered
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	q := r.ask(whichDatabase)
	rec.next()
	r.answer(q, `{"text": "either"}`).want(200)
	close(answered)
	if skipped := rec.await(1, openapi.DeliverySkipped)[0]; len(skipped.Attempts) != 1 {
		t.Errorf("got %+v", skipped)
	}
}

func TestGoneDisablesAnEndpointAndRecoverSendsWhatItMissed(t *testing.T) {
	r := newRig(t)
	status, respond := switched(410)
	gone := r.subscribe(`"events": ["a.*", "on_clarify"]`, respond)
	watcher := r.subscribe(`"events": ["endpoint.disabled"]`, replies(204))
	r.publish("a.early")
	if got := watcher.next(); !strings.Contains(string(got.Data), gone.ID) {
		t.Errorf("got %s", got.body)
	}
	missed := get[openapi.Event](r, "/v1/events/"+r.publish("a.missed"))
	r.answer(r.ask(whichDatabase), `{"text": "settled"}`).want(200)
	if e := get[openapi.Endpoint](r, gone.path); e.Enabled || !strings.Contains(e.DisabledReason, "410") || len(gone.got) != 1 {
		t.Errorf("after %d requests the endpoint is %+v", len(gone.got), e)
	}

	recoverSince := func(since time.Time) reply {
		return r.call("POST "+gone.path+"/recover", `{"since": "`+since.Format(time.RFC3339Nano)+`"}`)
	}
	recoverSince(missed.Timestamp).refused(409, "endpoint_disabled", "Enable it")
	status.Store(204)
	r.call("PATCH "+gone.path, `{"enabled": true}`).want(200)
	for i, since := range []time.Time{missed.Timestamp, gone.CreatedAt} {
		if got := as[openapi.Recovery](recoverSince(since).want(202)); got.Deliveries != 1 {
			t.Errorf("recovery %d sends %d, want 1", i, got.Deliveries)
		}
		gone.await(i+1, openapi.DeliveryDelivered)
	}
	r.call("POST "+gone.path+"/recover", `{"since": "yesterday"}`).invalid("since", "RFC 3339")
}

func TestALateReplyFromTheOldURLDoesNotHarmTheNewOne(t *testing.T) {
	r := newRig(t)
	moved := make(chan struct{})
	rec := r.subscribe(`"timeout_seconds": 60`, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/new" {
			<-moved
			w.WriteHeader(http.StatusGone)
		}
	})
	r.publish("a.b")
	rec.next()
	r.call("PATCH "+rec.path, `{"url": "`+rec.URL+`/new"}`).want(200)
	close(moved)
	if rec.await(1, openapi.DeliveryDelivered); rec.health().State != openapi.EndpointHealthy {
		t.Errorf("health = %+v", rec.health())
	}
}

func TestRetentionRemovesHistoryButNothingPending(t *testing.T) {
	r := newRig(t, func(r *rig) { r.config.Retention = time.Second })
	down := r.subscribe(`"events": ["a.stuck"], "retry_schedule_seconds": [36000]`, replies(500))
	up := r.subscribe(`"events": ["a.done"]`, replies(204))
	stuck, pending, answered := r.publish("a.stuck"), r.ask(whichDatabase), r.ask(whichDatabase)
	r.answer(answered, `{"text": "x"}`).want(200)
	r.publish("a.done")

	eventually(t, "the history is gone", func() bool {
		return len(r.events("*")) == 2 && r.call("GET /v1/questions/"+answered.ID, "").status == 404
	})
	if left := down.deliveries(""); len(left) != 1 || left[0].EventID != stuck || len(up.deliveries("")) != 0 {
		t.Errorf("left %v and %v", left, up.deliveries(""))
	}
	r.answer(pending, `{"text": "x"}`).want(200)
}

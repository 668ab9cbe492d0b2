package dispatch

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/metrics"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

// A rig is a dispatcher with a real SQLite store and one endpoint, on synctest's
// clock. It stands in for the network, which that clock cannot wait for.
type rig struct {
	t          *testing.T
	path       string
	db         *store.SQLite
	dispatcher *Dispatcher
	endpoint   store.Endpoint
	stop       func()
	began      time.Time

	mu       sync.Mutex
	reply    func(webhook.Event) webhook.Attempt // gives its Status, Duration and RetryAfter, and may give Started
	requests []request
}

type request struct {
	webhook.Event
	at time.Duration // since the test began
}

func withRig(t *testing.T, configure func(*store.Endpoint), test func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, path: filepath.Join(t.TempDir(), "askhook.db"), began: time.Now()}
		r.endpoint = store.Endpoint{ID: store.NewID("ep"), Enabled: true, Events: store.Patterns{"a.*", openapi.TypeClarify}, MaxConcurrency: 1}
		configure(&r.endpoint)
		r.replyWith(webhook.Attempt{Status: 204})
		r.start()
		defer func() { r.stop() }()
		r.write(func(tx *store.Tx) { tx.SaveEndpoint(r.endpoint) })
		test(r)
	})
}

func (r *rig) start() {
	log := slog.New(slog.DiscardHandler)
	r.db = must(store.OpenSQLite(r.t.Context(), r.path, log))
	r.dispatcher = New(Config{Store: r.db.Store, Queue: NewLanes(r.db), Sender: r, Metrics: metrics.New(r.db.Store), Log: log})
	ctx, cancel := context.WithCancel(r.t.Context())
	done := make(chan error)
	go func() { done <- r.dispatcher.Run(ctx) }()
	r.stop = func() {
		cancel()
		r.check(<-done)
		r.check(r.db.Close())
	}
}

func (r *rig) Send(ctx context.Context, _ webhook.Target, e webhook.Event) webhook.Attempt {
	r.mu.Lock()
	r.requests = append(r.requests, request{e, time.Since(r.began)})
	a := r.reply(e)
	r.mu.Unlock()
	if a.Started.IsZero() {
		a.Started = time.Now()
	}
	if a.Status >= 300 {
		a.Error = fmt.Sprint("replied ", a.Status)
	}
	select {
	case <-time.After(a.Duration):
	case <-ctx.Done():
		a.Status, a.Error = 0, "cut short"
	}
	return a
}

func (*rig) Close() {}

func (r *rig) replyBy(reply func(webhook.Event) webhook.Attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reply = reply
}

func (r *rig) replyWith(a webhook.Attempt) {
	r.replyBy(func(webhook.Event) webhook.Attempt { return a })
}

// after lets time pass, and returns the requests since its last call.
func (r *rig) after(d time.Duration) []request {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

func times(requests []request) (at []time.Duration) {
	for _, request := range requests {
		at = append(at, request.at.Round(time.Millisecond))
	}
	return at
}

func ids(requests []request) (ids []string) {
	for _, request := range requests {
		ids = append(ids, request.ID)
	}
	return ids
}

func distinct(ids []string) int { return len(slices.Compact(slices.Sorted(slices.Values(ids)))) }

func (r *rig) write(change func(*store.Tx)) {
	r.check(r.db.Apply(r.t.Context(), change))
}

// publish commits n events at once, and returns their ids.
func (r *rig) publish(n int, eventType string) (ids []string) {
	r.write(func(tx *store.Tx) {
		for range n {
			ids = append(ids, tx.Publish(eventType, "", []byte("{}")).ID)
		}
	})
	return ids
}

func (r *rig) ask() {
	r.write(func(tx *store.Tx) {
		tx.AddQuestion(openapi.Question{ID: store.NewID("qst"), Status: openapi.QuestionPending}, openapi.TypeClarify)
	})
}

func (r *rig) stored() *store.Endpoint { return must(r.db.Endpoint(r.t.Context(), r.endpoint.ID)) }

func (r *rig) count(status openapi.DeliveryStatus) int {
	return len(must(r.db.Deliveries(r.t.Context(), store.DeliveryFilter{Status: status}, store.Range{Limit: 10_000})).Items)
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// want compares values as they print.
func (r *rig) want(what string, got, want any) {
	r.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Errorf("%s = %.300v, want %.300v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

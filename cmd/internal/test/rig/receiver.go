package rig

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/askhook/askhook/webhook"
)

// A Receiver is a server on loopback that records the webhooks that it gets.
type Receiver struct {
	t testing.TB
	// URL is its root. Every path is served.
	URL string

	mu       sync.Mutex
	requests []Request
	taken    int
}

// A Request is one webhook. Event is set if the body is in the standard format.
type Request struct {
	URI    string
	Header http.Header
	Body   []byte
	Event  webhook.Event
}

// NewReceiver starts a receiver. It records each request and then lets reply
// answer it; nil replies 200. A reply that hangs must end with its request's context.
func NewReceiver(t testing.TB, reply http.HandlerFunc) *Receiver {
	r := &Receiver{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // the sender died halfway
		}
		request := Request{URI: req.RequestURI, Header: req.Header, Body: body}
		_ = json.Unmarshal(body, &request.Event) // other formats leave it empty
		r.mu.Lock()
		r.requests = append(r.requests, request)
		r.mu.Unlock()
		if reply != nil {
			req.Body = io.NopCloser(bytes.NewReader(body))
			reply(w, req)
		}
	}))
	// Unlike httptest's Close, this does not wait for a reply that hangs.
	t.Cleanup(func() { server.Config.Close() })
	r.URL = server.URL
	return r
}

// Requests returns all that has arrived, oldest first.
func (r *Receiver) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.requests)
}

// Events returns the events of one type that have arrived, oldest first.
func (r *Receiver) Events(eventType string) []webhook.Event {
	var events []webhook.Event
	for _, request := range r.Requests() {
		if request.Event.Type == eventType {
			events = append(events, request.Event)
		}
	}
	return events
}

// Await waits until at least n events of one type have arrived, and returns them all.
func (r *Receiver) Await(eventType string, n int) []webhook.Event {
	r.t.Helper()
	Eventually(r.t, "webhooks of type "+eventType, func() bool { return len(r.Events(eventType)) >= n })
	return r.Events(eventType)
}

// Next waits for the oldest request that Next has not yet returned. Call it
// from the test's own goroutine.
func (r *Receiver) Next() Request {
	r.t.Helper()
	Eventually(r.t, "a webhook", func() bool { return len(r.Requests()) > r.taken })
	r.taken++
	return r.Requests()[r.taken-1]
}

// Package rig runs the real programs for tests and benchmarks, in scratch
// folders and on loopback only. Whatever it starts ends with the test.
//
//	service := rig.Serve(t)
//	receiver := rig.NewReceiver(t, nil)
//	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
//	service.Run("emit", "build.finished").OK()
//	event := receiver.Next().Event
package rig

import (
	"testing"
	"time"
)

// WaitTimeout bounds every wait. It is long, so that a busy machine fails no test.
const WaitTimeout = 90 * time.Second

// Eventually waits until done reports true, and fails the test if it never
// does. What completes the sentence "waiting for …".
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(WaitTimeout)
	for pause := time.Millisecond; !done(); pause = min(pause+pause/8, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// Must unwraps the results of a call, and fails the test on its error:
//
//	question := rig.Must(client.AskWithResponse(ctx, nil, body))(t).JSON201
func Must[V any](value V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package bridgetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/askhook/askhook/openapi"
)

// Pending returns the questions that are pending now, of which there must be n.
func (r *Replay) Pending(n int) []openapi.Question {
	r.Helper()
	questions := r.Service.Pending()
	if len(questions) != n {
		r.Fatalf("%d questions are pending, want %d: %.2000s\n%s", len(questions), n, fmt.Sprintf("%+v", questions), r.Logged())
	}
	return questions
}

// ExpectCancelled checks why the service has the questions as cancelled.
func (r *Replay) ExpectCancelled(reason string, questions ...openapi.Question) {
	r.Helper()
	for _, q := range questions {
		reply, err := r.Service.Admin.GetQuestionWithResponse(r.Context(), q.ID, nil)
		Check(r, err)
		r.Expect("why "+q.Question+" was cancelled", reason, reply.JSON200.CancelReason)
	}
}

// Events returns the data of the stored events of a type, oldest first.
func (r *Replay) Events(eventType string) (all []With) {
	reply, err := r.Service.Admin.ListEventsWithResponse(r.Context(), &openapi.ListEventsParams{Type: eventType, Order: openapi.OrderOldest})
	Check(r, err)
	for _, event := range reply.JSON200.Items {
		all = append(all, Decode[With](r, string(event.Data)))
	}
	return all
}

// ExpectEvents checks how many events of a type there are, and the given fields of each.
func (r *Replay) ExpectEvents(eventType string, want ...With) {
	r.Helper()
	got := r.Events(eventType)
	for i := range min(len(got), len(want)) {
		maps.DeleteFunc(got[i], func(name string, _ any) bool { return want[i][name] == nil })
	}
	r.Expect(eventType, want, got)
}

// Expect compares two values.
func (r *Replay) Expect(what string, want, got any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s (-want +got):\n%s%s", what, diff, r.Logged())
	}
}

// ExpectIn checks that text holds each part.
func (r *Replay) ExpectIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// Decode reads JSON, and fails the test if it cannot.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ExpectNotification replays a prompt that only notifies. After show, the wanted
// texts (each a question and its detail) must be pending as terminal_only. After
// end, they must be withdrawn as answered elsewhere.
func (r *Replay) ExpectNotification(show, end func(), want ...string) {
	r.Helper()
	show()
	shown := r.Pending(len(want))
	for i, q := range shown {
		r.Expect("the question", []any{want[i], r.Agent, true}, []any{q.Question + q.Detail, q.Agent, q.TerminalOnly})
	}
	end()
	r.ExpectCancelled(openapi.ReasonAnsweredElsewhere, shown...)
}

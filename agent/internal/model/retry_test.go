package model

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A fixedReply is a transport with no network, so that the backoff runs on synctest's clock.
type fixedReply struct {
	status int
	body   string
}

func (f fixedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: f.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(f.body))}, nil
}

func TestALastingFaultIsTriedFiveTimes(t *testing.T) {
	t.Cleanup(func() { http.DefaultClient.Transport = nil })
	for cause, reply := range map[string]fixedReply{
		"the model replied 500 Internal Server Error: oops": {500, `{"error": {"message": "oops"}}`},
		"the model's reply broke off":                       {200, `data: {"choices": [{"delta": {"content": "Half"}}]}` + "\n\n"},
	} {
		http.DefaultClient.Transport = reply
		synctest.Test(t, func(t *testing.T) {
			var retried []string
			_, err := Client{BaseURL: "http://127.0.0.1"}.Complete(t.Context(), Request{
				OnText:  func(string) {},
				OnRetry: func(err error, _ time.Duration) { retried = append(retried, err.Error()) },
			})
			if !strings.HasPrefix(fmt.Sprint(err), cause+" (tried 5 times)") || !slices.Equal(retried, slices.Repeat([]string{cause}, 4)) {
				t.Errorf("got %v after %q, want five tries that fail with %q", err, retried, cause)
			}
		})
	}
}

package server_test

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
)

// publishLarge publishes an event of about a megabyte that is like no other, and returns its data.
func (r *rig) publishLarge() string {
	text := rand.Text()
	data := `{"text":"` + strings.Repeat(text, 1_000_000/len(text)) + `"}`
	r.call("POST /v1/events", `{"type": "a.large", "data": `+data+`}`).want(202)
	return data
}

func TestLargeEventsReachAStalledStreamWhole(t *testing.T) {
	r := newRig(t)
	stream := r.openStream(r.AdminToken(), openapi.StreamEventsParams{})
	var want []string
	for range 8 { // More than the connection's buffers take.
		r.publish("a.small")
		want = append(want, "{}", r.publishLarge())
	}
	for i, data := range want {
		runtime.GC() // Takes the part of the event that is still to be sent.
		if got := must(stream.Next()); string(got.Data) != data {
			t.Fatalf("event %d has %d bytes, %.40s, want %d, %.40s", i, len(got.Data), got.Data, len(data), data)
		}
	}
}

func TestStalledReadersOfLargeRepliesAreCutOffOldestFirst(t *testing.T) {
	r := newRig(t)
	for range 5 {
		r.publishLarge()
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
		conn := must(net.Dial(network, address))
		return conn, conn.(*net.TCPConn).SetReadBuffer(128 << 10)
	}}
	var stalled []io.Reader
	for range 10 {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, r.URL()+"/v1/events", nil))
		request.Header.Set("Authorization", "Bearer "+r.AdminToken())
		response := must(transport.RoundTrip(request)) //nolint:bodyclose // The next line closes it.
		defer response.Body.Close()
		stalled = append(stalled, response.Body)
	}
	if _, err := io.ReadAll(stalled[len(stalled)-1]); err != nil {
		t.Errorf("the newest reader: %v", err)
	}
	if _, err := io.ReadAll(stalled[0]); err == nil {
		t.Error("the oldest reader's reply was kept")
	}
}

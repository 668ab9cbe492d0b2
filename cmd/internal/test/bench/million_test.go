//go:build bench

package bench

import (
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestMillion fills one store for both of its measures, since the filling is
// most of the time: a million events, each waiting for an endpoint that is down.
func TestMillion(t *testing.T) {
	count := scaled(1_000_000)
	var up atomic.Bool
	var drained atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		drained.Add(1)
	}))
	t.Cleanup(receiver.Close)

	full := rig.Serve(t)
	down := full.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Events: []string{"bench.backlog"}})
	through(full).publish(t, "bench.backlog", count, 0)
	if backlog := rig.Must(full.Admin.GetEndpointWithResponse(t.Context(), down.ID))(t).JSON200.Health.Backlog; backlog != count {
		t.Fatalf("%d deliveries wait, want %d", backlog, count)
	}
	note(t, "deliveries waiting", float64(count), "")
	note(t, "stored for each event", float64(rig.Must(os.Stat(full.Path("askhook.db")))(t).Size())/float64(count), "bytes")
	atMost(t, "peak memory while they pile up", peakMiB(t, full.Process.PID()), 150, "MiB")

	empty, sink := rig.Serve(t), newSink(t)
	sink.subscribe(empty)
	sink.subscribe(full)
	rates := sink.rates(t, scaled(20_000), through(empty), through(full))
	note(t, "delivered, empty store", rates[0], "/s")
	note(t, "delivered, full store", rates[1], "/s")
	atLeast(t, "full store, of empty", 100*rates[1]/rates[0], 80, "%")

	full.Kill()
	up.Store(true)
	start := time.Now()
	full.Restart()
	full.Publish("bench.ready", "{}")
	atMost(t, "first event acknowledged after kill -9", milliseconds(time.Since(start)), 1000, "ms")
	rig.Eventually(t, "a tenth of the backlog to drain", func() bool { return drained.Load() >= int64(count/10) })
	atMost(t, "peak memory while a tenth drains", peakMiB(t, full.Process.PID()), 150, "MiB")
}

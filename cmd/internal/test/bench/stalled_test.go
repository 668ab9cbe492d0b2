//go:build bench

package bench

import (
	"bufio"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// TestStalledReaders has 100 clients ask for events of 1 MB, and read only the replies' headers.
func TestStalledReaders(t *testing.T) {
	for _, c := range []struct{ name, path string }{{"Streams", "/v1/stream"}, {"Lists", "/v1/events"}} {
		t.Run(c.name, func(t *testing.T) {
			service := rig.Serve(t)
			first := service.Publish("bench.first", "{}")
			for range 8 {
				service.Publish("bench.large", `{"pad":"`+strings.Repeat("x", 1_000_000)+`"}`)
			}
			request := rig.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, service.URL+c.path, nil))(t)
			request.Header.Set("Authorization", "Bearer "+service.AdminToken)
			request.Header.Set("Last-Event-ID", first)
			readers := make([]net.Conn, scaled(100))
			for i := range readers {
				readers[i] = rig.Must(net.Dial("tcp", request.Host))(t)
				defer readers[i].Close()
				rig.Check(t, request.Write(readers[i]))
			}
			for _, reader := range readers {
				reply := rig.Must(http.ReadResponse(bufio.NewReader(reader), request))(t) //nolint:bodyclose // That would read it.
				if reply.StatusCode != http.StatusOK {
					t.Fatal(reply.Status)
				}
			}
			// Once the service does no more work, every reply has stalled.
			pid := service.Process.PID()
			rig.Eventually(t, "the replies to stall", func() bool {
				before := cpuTime(t, pid)
				time.Sleep(500 * time.Millisecond)
				return cpuTime(t, pid)-before < 5*time.Millisecond
			})
			atMost(t, "peak memory, 100 stalled readers", peakMiB(t, pid), 250, "MiB")
		})
	}
}

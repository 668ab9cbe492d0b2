package durability

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// once is an endpoint that never retries.
func once(url string) openapi.EndpointSettings {
	settings := openapi.EndpointSettings{URL: url}
	settings.RetryScheduleSeconds.Set([]float64{})
	return settings
}

func reset(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	conn.Close()
}

// repeat replies with a body that has no end.
func repeat(status int, chunk []byte, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		for r.Context().Err() == nil {
			_, _ = w.Write(chunk)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(pause)
		}
	}
}

func TestEachBadReceiverCostsOneBoundedAttempt(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	rig.Must(packer.Write(bytes.Repeat([]byte("unpacked"), 4<<20)))(t)
	packer.Close()
	service, elsewhere := rig.Serve(t), rig.NewReceiver(t, nil)

	for name, c := range map[string]struct {
		reply http.HandlerFunc
		error string // a part of it; empty for a success
	}{
		"hangs":   {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "timeout"},
		"drips":   {repeat(http.StatusOK, []byte("."), 100*time.Millisecond), "timeout"},
		"endless": {repeat(http.StatusOK, make([]byte, 32<<10), 0), ""},
		"huge": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "1000000000000")
			repeat(http.StatusInternalServerError, make([]byte, 32<<10), 0)(w, r)
		}, "replied 500"},
		"compressed": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(bomb.Bytes())
		}, ""},
		"resets":    {reset, "reset"},
		"redirects": {http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP, "replied 307"},
	} {
		t.Run(name, func(t *testing.T) {
			receiver := rig.NewReceiver(t, c.reply)
			settings, status := once(receiver.URL), openapi.DeliveryFailed
			settings.Events = []string{"bad." + name}
			switch c.error {
			case "timeout":
				settings.TimeoutSeconds = new(2)
			case "":
				status = openapi.DeliveryDelivered
			}
			endpoint := service.Subscribe(settings)
			attempts := service.AwaitDelivery(service.Publish("bad."+name, "{}"), endpoint.ID, status).Attempts
			if len(attempts) != 1 || len(receiver.Requests()) != 1 || len(elsewhere.Requests()) != 0 {
				t.Fatalf("%d attempts made %d requests, and %d elsewhere", len(attempts), len(receiver.Requests()), len(elsewhere.Requests()))
			}
			if got := attempts[0]; !strings.Contains(got.Error, c.error) || len(got.Reply) > 1024 || strings.Contains(got.Reply, "unpacked") {
				t.Errorf("attempt = %+v, want the error %q and 1 KiB at most of the reply as it came", got, c.error)
			}
		})
	}
}

func TestSlowClientsHoldNothingAndAreHungUpOn(t *testing.T) {
	t.Parallel()
	service, receiver := rig.Serve(t), rig.NewReceiver(t, nil)
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
	host := strings.TrimPrefix(service.URL, "http://")
	headers := fmt.Sprintf(" HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n", host, service.AdminToken)
	send := func(text string) net.Conn {
		conn := rig.Must(net.Dial("tcp", host))(t)
		t.Cleanup(func() { conn.Close() })
		rig.Must(io.WriteString(conn, text))(t)
		return conn
	}

	stalled := map[net.Conn]string{}
	for range 25 {
		stalled[send("")] = "says nothing"
		stalled[send("POST /v1/events"+headers)] = "never ends its headers"
		stalled[send("POST /v1/events"+headers+"Content-Length: 100\r\n\r\n{")] = "never ends its body"
		stalled[send("POST /v1/events HTTP/1.1\r\nHost: "+host+"\r\nContent-Length: 100\r\n\r\n{")] = "has no token and never ends its body"
	}
	// This one reads the start of the stream, and then nothing of far more than a socket holds.
	rig.Must(send("GET /v1/stream" + headers + "\r\n").Read(make([]byte, 1)))(t)
	var published []string
	for range 30 {
		published = append(published, service.Publish("big.event", `{"pad":"`+strings.Repeat("x", 500_000)+`"}`))
	}
	send("GET /v1/events" + headers + "\r\n")

	service.Answer(service.Ask(openapi.NewQuestion{Question: "Go on?"}).ID, openapi.NewAnswer{Text: "Yes"})
	awaitArrival(t, receiver, published)
	deadline := time.Now().Add(rig.WaitTimeout)
	for conn, fault := range stalled {
		rig.Check(t, conn.SetReadDeadline(deadline))
		if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("the service keeps a client that %s", fault)
		}
	}
	service.Stop()
}

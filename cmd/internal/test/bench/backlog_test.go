//go:build bench

package bench

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/errgroup"
	_ "modernc.org/sqlite"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestLargeEvents(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) { holdLargeEvents(t, rig.Serve(t)) })
	t.Run("Postgres", func(t *testing.T) {
		holdLargeEvents(t, rig.Serve(t, "--database", rig.StartPostgres(t).NewDatabase()))
	})
}

func holdLargeEvents(t *testing.T, service *rig.Service) {
	const endpoints, events = 20, 40
	var hanging, delivered atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body) // Only then does the server notice a closed connection.
		if req.URL.Path == "/healthy" {
			delivered.Add(1)
			return
		}
		hanging.Add(1)
		defer hanging.Add(-1)
		<-req.Context().Done()
	}))
	t.Cleanup(receiver.Close)
	t.Cleanup(service.Kill)
	for range endpoints {
		service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Events: []string{"bench.large"}})
	}
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL + "/healthy"})

	data := `{"text": "` + strings.Repeat("x", 1_000_000) + `"}`
	// A healthy endpoint's large events pass meanwhile, so the garbage of those counts too.
	measure := func(when, eventType string, wantDelivered int64) {
		for range events {
			service.Publish(eventType, data)
		}
		rig.Eventually(t, "all to hang but the healthy one", func() bool { return hanging.Load() >= endpoints && delivered.Load() >= wantDelivered })
		atMost(t, "peak memory "+when, peakMiB(t, service.Process.PID()), 250, "MiB")
	}
	measure("with 20 endpoints hanging", "bench.large", events)
	service.Stop()
	rig.Eventually(t, "the requests to end", func() bool { return hanging.Load() == 0 })
	service.Restart()
	measure("after a restart", "bench.other", 2*events)
}

func TestBringForward(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		service := rig.Serve(t)
		askWhileBringingForward(t, service, "sqlite", service.Path("askhook.db"))
	})
	t.Run("Postgres", func(t *testing.T) {
		database := rig.StartPostgres(t).NewDatabase()
		askWhileBringingForward(t, rig.Serve(t, "--database", database), "pgx", database)
	})
}

func askWhileBringingForward(t *testing.T, service *rig.Service, driver, address string) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	t.Cleanup(service.Kill)
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Events: []string{"bench.backlog"}})
	service.Stop()

	// Each delivery has failed seven times, so the default schedule has it wait for five hours.
	db := rig.Must(sql.Open(driver, address))(t)
	defer db.Close()
	count, due := scaled(400_000), time.Now().Add(4*time.Hour).UnixMicro()
	rig.Must(db.ExecContext(t.Context(), fmt.Sprintf(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
		INSERT INTO events (seq, id, type, session_id, created_at, data)
			SELECT i, 'evt_01M0000000000' || (1000000000000 + i), 'bench.backlog', '', %[2]d, %[5]s FROM n;
		INSERT INTO deliveries (seq, event_seq, endpoint_id, status, priority, due_at, planned_at, failures, charged)
			SELECT seq, seq, '%[3]s', 'pending', 3, %[4]d, %[4]d, 7, 7 FROM events;
		UPDATE revision SET events = %[1]d, deliveries = %[1]d`,
		count, time.Now().UnixMicro(), endpoint.ID, due, map[string]string{"sqlite": "CAST('{}' AS BLOB)", "pgx": "CAST('{}' AS BYTEA)"}[driver])))(t)
	service.Restart()

	anyLeft := func() (left bool) {
		rig.Check(t, db.QueryRowContext(t.Context(), fmt.Sprintf(`SELECT EXISTS (SELECT 1 FROM deliveries
			WHERE endpoint_id = '%s' AND status = 'pending' AND priority = 3 AND due_at = %d)`, endpoint.ID, due)).Scan(&left))
		return left
	}
	if !anyLeft() {
		t.Fatal("the retries are due already")
	}
	// The new URL brings them forward. Questions are asked from the start of that request until none is left.
	began := time.Now()
	var request errgroup.Group
	var requestTook, slowest time.Duration
	request.Go(func() error {
		_, err := service.Admin.UpdateEndpointWithResponse(t.Context(), endpoint.ID, openapi.EndpointSettings{URL: receiver.URL + "/new"})
		requestTook = time.Since(began)
		return err
	})
	for left := true; left; left = anyLeft() {
		if time.Since(began) > 10*time.Minute {
			t.Fatal("the retries were not all brought forward")
		}
		for range 50 {
			asked := time.Now()
			service.Ask(openapi.NewQuestion{Question: "Ship?"})
			slowest = max(slowest, time.Since(asked))
			time.Sleep(20 * time.Millisecond)
		}
		rig.Check(t, request.Wait())
	}
	note(t, "the request that starts it", milliseconds(requestTook), "ms")
	note(t, "all brought forward in", time.Since(began).Seconds(), "s")
	atMost(t, "slowest ask meanwhile", milliseconds(slowest), 500, "ms")
}

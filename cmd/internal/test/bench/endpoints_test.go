//go:build bench

package bench

import (
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/errgroup"
	_ "modernc.org/sqlite"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestAddingEndpoints adds 1,000 endpoints, one after another.
func TestAddingEndpoints(t *testing.T) {
	service, receiver := rig.Serve(t), rig.NewReceiver(t, nil)
	var hundreds [10]time.Duration
	for i := range hundreds {
		before := cpuTime(t, service.Process.PID())
		for range scaled(100) {
			service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
		}
		hundreds[i] = cpuTime(t, service.Process.PID()) - before
	}
	note(t, "CPU for the first hundred", milliseconds(hundreds[0]), "ms")
	atMost(t, "the tenth hundred, over the first", hundreds[9].Seconds()/hundreds[0].Seconds(), 3, "times")
}

// TestPruning asks questions from the moment that a service starts with old history, until that is
// gone. The history is written straight into the store.
func TestPruning(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		service := rig.Serve(t)
		askWhilePruning(t, service, "sqlite", service.Path("askhook.db")+"?_busy_timeout=10000")
	})
	t.Run("Postgres", func(t *testing.T) {
		database := rig.StartPostgres(t).NewDatabase()
		askWhilePruning(t, rig.Serve(t, "--database", database), "pgx", database)
	})
}

func askWhilePruning(t *testing.T, service *rig.Service, driver, address string) {
	const endpoints = 1000
	events := scaled(500)
	addEndpoints(t, service, rig.NewReceiver(t, nil).URL, endpoints)
	service.Stop()
	db := rig.Must(sql.Open(driver, address))(t)
	defer db.Close()
	rig.Must(db.Exec(fmt.Sprintf(`BEGIN;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
			INSERT INTO events (seq, id, type, session_id, created_at, data) SELECT i, 'evt_' || i, 'bench.old', '', %[3]d, '{}' FROM n;
		INSERT INTO deliveries (seq, event_seq, endpoint_id, status, priority, due_at, failures, charged)
			SELECT (e.seq - 1) * %[2]d + p.seq, e.seq, p.id, 'delivered', 2, %[3]d, 0, 0 FROM events e CROSS JOIN endpoints p;
		INSERT INTO attempts (delivery_seq, started_at, duration, status, error, reply) SELECT seq, %[3]d, 100, 200, '', '' FROM deliveries;
		UPDATE revision SET events = %[1]d, deliveries = %[1]d * %[2]d;
		COMMIT`, events, endpoints, time.Now().AddDate(0, 0, -40).UnixMicro())))(t)

	service.Restart()
	start := time.Now()
	var asks []time.Duration
	for left := events; left > 0; time.Sleep(20 * time.Millisecond) {
		asked := time.Now()
		service.Ask(openapi.NewQuestion{Question: "Go on?"})
		asks = append(asks, time.Since(asked))
		rig.Check(t, db.QueryRow("SELECT count(*) FROM events WHERE type = 'bench.old'").Scan(&left))
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("%d old events are left", left)
		}
	}
	note(t, fmt.Sprintf("pruning %d deliveries", events*endpoints), time.Since(start).Seconds(), "s")
	note(t, "ask, p50", milliseconds(percentile(asks, 50)), "ms")
	atMost(t, "slowest ask", milliseconds(slices.Max(asks)), 500, "ms")
}

// TestPostgresAtRest watches services that have nothing that they may send.
func TestPostgresAtRest(t *testing.T) {
	t.Run("Idle", func(t *testing.T) {
		postgres, receiver := rig.StartPostgres(t), rig.NewReceiver(t, nil)
		node := rig.Serve(t, "--database", postgres.NewDatabase())
		addEndpoints(t, node, receiver.URL, scaled(1000))
		node.Publish("bench.once", "{}")
		receiver.Await("bench.once", scaled(1000))
		time.Sleep(12 * time.Second) // A queue stops within ten seconds of its last job.

		span := scaled(10 * time.Second)
		used := func() time.Duration { return cpuTime(t, node.Process.PID()) + cpuTimeWithChildren(t, postgres.PID()) }
		before := used()
		time.Sleep(span)
		atMost(t, "node and database, 1,000 endpoints", 100*(used()-before).Seconds()/span.Seconds(), 10, "% of a core")
	})

	t.Run("Waiting", func(t *testing.T) {
		replies := map[openapi.EndpointHealthState]http.HandlerFunc{
			openapi.EndpointPaused: func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "3000")
				w.WriteHeader(http.StatusTooManyRequests)
			},
			openapi.EndpointProbing: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		}
		// Each has a server of its own, and so a WAL of its own, and they share the wait.
		states := []openapi.EndpointHealthState{openapi.EndpointPaused, openapi.EndpointProbing}
		var walBytes []func() float64
		for _, state := range states {
			walBytes = append(walBytes, backlogInState(t, state, replies[state]))
		}
		time.Sleep(10 * time.Second) // River takes back the jobs that were fetched before, and probes slow down.
		var before []float64
		for _, written := range walBytes {
			before = append(before, written())
		}
		time.Sleep(scaled(20 * time.Second))
		for i, written := range walBytes {
			atMost(t, "WAL in 20 s, 20 endpoints "+string(states[i]), (written()-before[i])/1e6, 1, "MB")
		}
	})
}

// backlogInState starts a service whose 20 endpoints are in a state, with 300 events waiting for
// each. It returns a function that reads how much WAL its server has written.
func backlogInState(t *testing.T, state openapi.EndpointHealthState, reply http.HandlerFunc) func() float64 {
	database := rig.StartPostgres(t).NewDatabase()
	node := rig.Serve(t, "--database", database)
	addEndpoints(t, node, rig.NewReceiver(t, reply).URL, 20)
	rig.Eventually(t, "every endpoint to be "+string(state), func() bool {
		node.Publish("bench.first", "{}")
		endpoints := rig.Must(node.Admin.ListEndpointsWithResponse(t.Context(), nil))(t).JSON200.Items
		return !slices.ContainsFunc(endpoints, func(e openapi.Endpoint) bool { return e.Health.State != state })
	})
	through(node).publish(t, "bench.backlog", 300, 0)

	db := rig.Must(sql.Open("pgx", database))(t)
	t.Cleanup(func() { db.Close() })
	return func() (bytes float64) {
		rig.Check(t, db.QueryRow("SELECT pg_current_wal_insert_lsn() - '0/0'").Scan(&bytes))
		return bytes
	}
}

// addEndpoints adds endpoints for bench.* events, many at a time.
func addEndpoints(t *testing.T, service *rig.Service, url string, count int) {
	var adding errgroup.Group
	adding.SetLimit(16)
	for range count {
		adding.Go(func() error {
			_, err := service.Admin.CreateEndpointWithResponse(t.Context(), openapi.EndpointSettings{URL: url, Events: []string{"bench.*"}})
			return err
		})
	}
	rig.Check(t, adding.Wait())
}

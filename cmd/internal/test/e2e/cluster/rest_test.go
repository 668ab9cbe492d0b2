//go:build e2e

package cluster

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestAnOutageLogsOneErrorAndOneLineWhenItEnds(t *testing.T) {
	t.Parallel()
	const endpoints = 20
	postgres := rig.StartPostgres(t)
	node, receiver := startNodes(t, postgres.NewDatabase(), 1)[0], rig.NewReceiver(t, nil)
	var ids []string
	for range endpoints {
		ids = append(ids, node.Subscribe(openapi.EndpointSettings{URL: receiver.URL}).ID)
	}
	event := node.Publish("a.before", "{}") // So that every endpoint's queue is running.
	for _, id := range ids {
		node.AwaitDelivery(event, id, openapi.DeliveryDelivered)
	}
	before := len(node.Log())

	postgres.Crash()
	for range 30 { // Long enough for each queue to poll twice.
		if _, err := node.Admin.PublishWithResponse(t.Context(), nil, openapi.NewEvent{Type: "a.during"}); err == nil {
			t.Fatal("an event was acknowledged with no database")
		}
		time.Sleep(100 * time.Millisecond)
	}
	postgres.Start()
	rig.Eventually(t, "the end of the outage to be logged", func() bool { return strings.Contains(node.Log(), "PostgreSQL is back") })
	node.Publish("a.after", "{}")
	receiver.Await("a.after", endpoints)

	lines := strings.Split(strings.TrimSpace(node.Log()[before:]), "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], "cannot reach PostgreSQL") {
		t.Errorf("the outage logged:\n%s", strings.Join(lines, "\n"))
	}
}

func TestTheBacklogOfAPausedOrProbedEndpointStaysInRiver(t *testing.T) {
	t.Parallel()
	const backlog = 100
	database := rig.StartPostgres(t).NewDatabase()
	node := startNodes(t, database, 1)[0]
	paused := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3000")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	down := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	for url, state := range map[string]openapi.EndpointHealthState{paused.URL: openapi.EndpointPaused, down.URL: openapi.EndpointProbing} {
		id := node.Subscribe(openapi.EndpointSettings{URL: url}).ID
		rig.Eventually(t, "an endpoint to be "+string(state), func() bool {
			node.Publish("a.b", "{}")
			return rig.Must(node.Admin.GetEndpointWithResponse(t.Context(), id))(t).JSON200.Health.State == state
		})
	}
	node.Restart() // So that no queue is left from before.
	newest := count(t, database, "SELECT max(id) FROM river_job")
	for range backlog {
		node.Publish("a.b", "{}")
	}
	probes := len(down.Requests())
	rig.Eventually(t, "another probe", func() bool { return len(down.Requests()) > probes })
	if fetched := count(t, database, "SELECT count(*) FROM river_job WHERE attempted_at IS NOT NULL AND id > "+strconv.Itoa(newest)); fetched > backlog/5 {
		t.Errorf("%d of %d jobs were fetched", fetched, 2*backlog)
	}
}

// A release keeps all of an endpoint's jobs in the one queue that has its name.
func TestAQuestionsJobInTheEndpointsPlainQueueIsDelivered(t *testing.T) {
	t.Parallel()
	database := rig.StartPostgres(t).NewDatabase()
	node, receiver := startNodes(t, database, 1)[0], rig.NewReceiver(t, nil)
	id := node.Subscribe(openapi.EndpointSettings{URL: receiver.URL}).ID
	db := connect(t, database)
	rig.Must(db.Exec(`CREATE FUNCTION plain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.queue = '` + strings.ToLower(id) + `'; RETURN NEW; END $$;
		CREATE TRIGGER plain BEFORE INSERT ON river_job FOR EACH ROW EXECUTE FUNCTION plain()`))(t)
	node.Ask(openapi.NewQuestion{Question: "Go on?"})
	receiver.Await(openapi.TypeClarify, 1)
}

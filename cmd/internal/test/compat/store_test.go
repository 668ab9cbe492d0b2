//go:build compat

package compat

import (
	"database/sql"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

// snapshot returns all that the API shows of a store, by path.
func snapshot(t *testing.T, service *rig.Service, filled filledStore) map[string]any {
	shown := map[string]any{}
	for _, path := range []string{
		"/v1/endpoints", "/v1/tokens", "/v1/questions", "/v1/events", "/v1/deliveries",
		// Each filter has a column or an index of its own.
		"/v1/questions?status=pending", "/v1/questions?search=database", "/v1/questions?session_id=s1&group=g1&ref=r1",
		"/v1/events?type=on_clarify", "/v1/events?session_id=s1", "/v1/deliveries?status=failed",
	} {
		shown[path] = decode[any](t, asAdmin(t, service, "GET", path, ""))
	}
	for _, endpoint := range decode[struct{ Items []created }](t, asAdmin(t, service, "GET", "/v1/endpoints", "")).Items {
		path := "/v1/endpoints/" + endpoint.ID + "/stats"
		busyHours := map[string]any{} // The empty ones change when an hour ends.
		for _, hour := range decode[struct{ Hours []map[string]any }](t, asAdmin(t, service, "GET", path, "")).Hours {
			if hour["succeeded"] != 0.0 || hour["failed"] != 0.0 {
				busyHours[fmt.Sprint(hour["start"])] = hour
			}
		}
		shown[path] = busyHours
	}
	for i, r := range filled.repeatable {
		reply := r.send(t, service)
		body := decode[map[string]any](t, reply.body)
		if reply.status >= 300 {
			body = map[string]any{"code": body["code"]} // A refusal's wording may change.
		}
		shown[fmt.Sprintf("%s %s #%d", r.method, r.path, i)] = map[string]any{"status": reply.status, "body": body}
	}
	return shown
}

// upgradeService stops a release's service, and starts this checkout's on the same store.
func upgradeService(t *testing.T, service *rig.Service, whileStopped func()) {
	service.Stop()
	whileStopped()
	service.Askhook = rig.Askhook(t)
	service.Restart()
}

func checkStore(t *testing.T, service *rig.Service) {
	filled := fillStore(t, service)
	before := snapshot(t, service, filled)

	// One more delivery keeps failing until the release has stopped.
	var up atomic.Bool
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	endpoint := create(t, service, "/v1/endpoints", fmt.Sprintf(
		`{"url": %q, "events": ["build.late"], "headers": {"Authorization": "Bearer abc"}, "retry_schedule_seconds": [1, 2, 4, 8, 16, 32]}`, receiver.URL))
	rotated := create(t, service, "/v1/endpoints/"+endpoint.ID+"/rotate-secret", "")
	event := create(t, service, "/v1/events", `{"type": "build.late", "data": {"n": 1}}`)
	awaitAttempt(t, service, event.ID, endpoint.ID)

	upgradeService(t, service, func() { up.Store(true) })
	wantBreaks(t, jsonBreaks("", before, snapshot(t, service, filled)))

	service.AwaitDelivery(event.ID, endpoint.ID, openapi.DeliveryDelivered)
	requests := receiver.Requests()
	first, last := requests[0], requests[len(requests)-1]
	wantBreaks(t, jsonBreaks("webhook", decode[any](t, string(first.Body)), decode[any](t, string(last.Body))))
	wantIn(t, last.Header.Get("Authorization"), "Bearer abc")
	for _, secret := range []string{endpoint.Secret, rotated.Secret} {
		rig.Check(t, webhook.Verify(secret, last.Header, last.Body))
	}

	answered := request{method: "POST", path: filled.answerLink, body: `{"choices": ["SQLite"]}`}.send(t, service)
	wantIn(t, answered.body, `"answered"`)
}

func TestSQLiteStore(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) { checkStore(t, newHome(t, r.askhook).Serve()) })
}

func TestPostgreSQLStore(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		checkStore(t, newHome(t, r.askhook).Serve("--database", rig.StartPostgres(t).NewDatabase()))
	})
}

func TestStoreCheckCanFail(t *testing.T) {
	t.Parallel()
	service := newHome(t, rig.Must(releases())(t)[0].askhook).Serve()
	filled := fillStore(t, service)
	before := snapshot(t, service, filled)
	upgradeService(t, service, func() {
		db := rig.Must(sql.Open("sqlite", service.Path("askhook.db")))(t)
		defer db.Close()
		rig.Must(db.Exec(`DELETE FROM questions WHERE status = 'cancelled'; DELETE FROM attempts WHERE status = 500; DELETE FROM endpoint_hours;
			DELETE FROM idempotency_keys; DELETE FROM passes; UPDATE tokens SET revoked_at = NULL`))(t)
	})
	wantBreaks(t, jsonBreaks("", before, snapshot(t, service, filled)),
		"/v1/questions.items had", ".attempts had 2 items", "/stats.", "POST /v1/events #0.body.id was", "status was 200, and is 401", "status was 401, and is 200")
}

//go:build compat

package compat

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// A request is one call of the API. Its body is literal JSON, so that it stays
// what a program written against a release would send.
type request struct {
	method, path, body            string
	token, cookie, idempotencyKey string
}

type response struct {
	status       int
	body, cookie string
}

func (r request) send(t testing.TB, service *rig.Service) response {
	t.Helper()
	req := rig.Must(http.NewRequestWithContext(t.Context(), r.method, service.URL+r.path, strings.NewReader(r.body)))(t)
	for name, value := range map[string]string{"Cookie": r.cookie, "Idempotency-Key": r.idempotencyKey} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	if r.token != "" {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	req.Close = true // The service is restarted between requests.
	reply, err := http.DefaultClient.Do(req)
	rig.Check(t, err)
	defer reply.Body.Close()
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	return response{reply.StatusCode, string(rig.Must(io.ReadAll(reply.Body))(t)), cookie}
}

// asAdmin sends a request that must succeed, and returns the body of its reply.
func asAdmin(t testing.TB, service *rig.Service, method, path, body string) string {
	t.Helper()
	reply := request{method: method, path: path, body: body, token: service.AdminToken}.send(t, service)
	if reply.status >= 300 {
		t.Fatalf("%s %s: %d %s", method, path, reply.status, reply.body)
	}
	return reply.body
}

// created is what a test needs from the reply to a POST.
type created struct{ ID, Token, Secret string }

func create(t testing.TB, service *rig.Service, path, body string) created {
	t.Helper()
	return decode[created](t, asAdmin(t, service, "POST", path, body))
}

// A filledStore holds what a test needs to use the parts of a store that no listing shows.
type filledStore struct {
	// repeatable requests get the same reply each time: they use a token, a
	// browser's cookie or an idempotency key.
	repeatable []request
	answerLink string // the path that answers a pending question
}

// fillStore writes some of everything, and returns once nothing is about to change.
func fillStore(t *testing.T, service *rig.Service) filledStore {
	answerLink := fillQuestions(t, service)
	fillDeliveries(t, service)

	repeatable := []request{
		{method: "POST", path: "/v1/events", body: `{"type": "build.keyed", "data": {"n": 1}}`, token: service.AgentToken, idempotencyKey: "event"},
		{method: "POST", path: "/v1/questions", body: `{"question": "Only once?"}`, token: service.AgentToken, idempotencyKey: "question"},
	}
	for _, role := range []string{`"admin"`, `"agent"`, `"responder"`, `"plugin", "plugin": "notifier"`} {
		token := create(t, service, "/v1/tokens", `{"name": "équipe", "role": `+role+`}`)
		repeatable = append(repeatable, request{method: "GET", path: "/v1/whoami", token: token.Token})
	}
	signedIn := request{method: "POST", path: "/v1/browser-session", token: service.AdminToken}.send(t, service)
	repeatable = append(repeatable, request{method: "GET", path: "/v1/whoami", cookie: signedIn.cookie})
	for _, r := range repeatable {
		if reply := r.send(t, service); reply.status >= 300 {
			t.Fatalf("%s %s: %d %s", r.method, r.path, reply.status, reply.body)
		}
	}

	revoked := create(t, service, "/v1/tokens", `{"name": "revoked", "role": "admin"}`)
	asAdmin(t, service, "DELETE", "/v1/tokens/"+revoked.ID, "")
	return filledStore{append(repeatable, request{method: "GET", path: "/v1/whoami", token: revoked.Token}), answerLink}
}

// fillQuestions leaves a question in each status, and returns the answer link of a pending one.
func fillQuestions(t *testing.T, service *rig.Service) (answerLink string) {
	ask := func(body string) string { return "/v1/questions/" + create(t, service, "/v1/questions", body).ID }
	expiring := ask(`{"question": "Too late?", "timeout_seconds": 1}`)
	asAdmin(t, service, "POST", ask(`{"question": "Which targets?", "choices": ["Linux", "macOS"], "multi_select": true}`)+"/answer", `{"choices": ["Linux", "macOS"]}`)
	asAdmin(t, service, "POST", ask(`{"question": "Which name?"}`)+"/answer", `{"text": "café <한글>"}`)
	asAdmin(t, service, "POST", ask(`{"kind": "approval", "question": "Run it?", "detail": "make\nclean"}`)+"/answer", `{"choices": ["Deny"], "text": "not on main"}`)
	asAdmin(t, service, "POST", ask(`{"question": "Never mind?"}`)+"/cancel", `{"reason": "dismissed"}`)
	ask(`{"question": "In the terminal?", "terminal_only": true, "timeout_seconds": 0}`)

	receiver := rig.NewReceiver(t, nil)
	phone := create(t, service, "/v1/endpoints", fmt.Sprintf(`{"url": %q, "events": ["on_clarify"], "can_answer": true, "can_approve": true}`, receiver.URL))
	ask(`{"question": "Which database?", "choices": [{"label": "Postgres", "description": "A server"}, "SQLite"], "detail": "For the shop",
		"agent": "claude", "model": "m", "platform": "cli", "host": "laptop", "cwd": "/src/shop", "session_id": "s1", "group": "g1", "ref": "r1",
		"metadata": {"ticket": 7}, "lease_seconds": 3600, "timeout_seconds": 7200}`)
	event := receiver.Next().Event
	service.AwaitDelivery(event.ID, phone.ID, openapi.DeliveryDelivered)
	asAdmin(t, service, "PATCH", "/v1/endpoints/"+phone.ID, `{"events": ["on_approval"]}`) // so that later questions cause no delivery

	wantIn(t, asAdmin(t, service, "GET", expiring+"?wait=60", ""), `"expired"`)
	return strings.TrimPrefix(event.AnswerURL, service.URL)
}

// fillDeliveries leaves a delivery in each status, to endpoints with every setting.
func fillDeliveries(t *testing.T, service *rig.Service) {
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/down" {
			http.Error(w, "out of order", http.StatusInternalServerError)
		}
	})
	add := func(path, settings string) string {
		return create(t, service, "/v1/endpoints", fmt.Sprintf(`{"url": %q, "events": ["build.finished"], %s}`, receiver.URL+path, settings)).ID
	}
	delivered := add("/up", `"name": "ci", "format": "slack", "headers": {"X-Team": "shop"}, "timeout_seconds": 7, "max_concurrency": 3, "rate_per_second": 50.5`)
	failed := add("/down", `"retry_schedule_seconds": [0.01], "can_decide": true`)
	pending := add("/down", `"retry_schedule_seconds": [7200]`)
	skipped := add("/up", `"enabled": false`)

	event := create(t, service, "/v1/events", `{"type": "build.finished", "data": {"session_id": "s1", "text": "café <한글>", "list": [1.5, null]}}`).ID
	service.AwaitDelivery(event, delivered, openapi.DeliveryDelivered)
	service.AwaitDelivery(event, failed, openapi.DeliveryFailed)
	service.AwaitDelivery(event, skipped, openapi.DeliverySkipped)
	awaitAttempt(t, service, event, pending)
}

// awaitAttempt waits until a pending delivery has a failed attempt on record.
func awaitAttempt(t *testing.T, service *rig.Service, eventID, endpointID string) {
	rig.Eventually(t, "a failed attempt", func() bool {
		return len(service.AwaitDelivery(eventID, endpointID, openapi.DeliveryPending).Attempts) > 0
	})
}

//go:build e2e

package cluster

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

func TestEverythingStillWorksAfterMigrating(t *testing.T) {
	database := rig.StartPostgres(t).NewDatabase()
	var up atomic.Bool
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	old := rig.Serve(t)
	endpoint := old.Subscribe(openapi.EndpointSettings{URL: receiver.URL, CanAnswer: new(true), Headers: &map[string]string{"X-Key": "kept"}})
	responder := old.Token(openapi.RoleResponder)
	old.Ask(openapi.NewQuestion{Question: "By link?", LeaseSeconds: 600})
	link := receiver.Next().Event.AnswerURL
	byToken := old.Ask(openapi.NewQuestion{Question: "By token?", Ref: "odd\x00ref"})
	waiting := old.Publish("a.b", `{"z": 1, "a": 12345678901234567890}`)

	if got := old.Run("migrate", "--to", database); got.Code != 1 || !strings.Contains(got.Stderr, "stop") {
		t.Errorf("beside a running service: exit %d, %s", got.Code, got.Stderr)
	}
	old.Stop()
	old.Run("migrate", "--to", database).OK()
	if got := old.Run("migrate", "--to", database); got.Code != 1 || !strings.Contains(got.Stderr, "already holds") {
		t.Errorf("a second time: exit %d, %s", got.Code, got.Stderr)
	}

	up.Store(true)
	node := rig.Serve(t, "--database", database)
	if got := node.AwaitDelivery(waiting, endpoint.ID, openapi.DeliveryDelivered); got.EventType != "a.b" {
		t.Errorf("got %+v", got)
	}
	for _, request := range receiver.Requests() {
		rig.Check(t, webhook.Verify(endpoint.Secret, request.Header, request.Body))
		if request.Header.Get("X-Key") != "kept" || request.Event.ID == waiting && !strings.Contains(string(request.Body), `{"z": 1, "a": 12345678901234567890}`) {
			t.Errorf("got %v %s", request.Header, request.Body)
		}
	}
	rig.Must(node.Connect(old.AgentToken).WhoamiWithResponse(t.Context()))(t)
	rig.Must(node.Connect(responder).AnswerQuestionWithResponse(t.Context(), byToken.ID, openapi.NewAnswer{Text: "yes"}))(t)
	rig.Must(node.Connect("").AnswerByLinkWithResponse(t.Context(), link[strings.LastIndex(link, "/")+1:], nil, openapi.NewAnswer{Text: "yes"}))(t)
	receiver.Await(openapi.TypeClarifyResolved, 2)
}

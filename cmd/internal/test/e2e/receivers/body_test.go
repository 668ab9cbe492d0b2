package receivers

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// awkwardData changes if it passes through a map, a float or an encoder.
const awkwardData = `{"z":"🎉 한국어 <&> \u00e9\/", "a":12345678901234567890,` + "\n" + `"m":{"y":1.0,"b":[1e400, -0]}}`

func TestABodyArrivesUnchangedUnderEitherSecretAcrossARestart(t *testing.T) {
	var restarted atomic.Bool
	service := rig.Serve(t)
	receiver := rig.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request) {
		if !restarted.Swap(true) {
			<-r.Context().Done()
		}
	})
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, TimeoutSeconds: new(60)})
	rotated := rig.Must(service.Admin.RotateSecretWithResponse(t.Context(), endpoint.ID))(t).JSON200

	id := service.Publish("build.finished", awkwardData)
	fromMemory := receiver.Next()
	service.Kill()
	service.Restart()
	fromDisk := receiver.Next()

	if string(fromMemory.Body) != string(fromDisk.Body) || string(fromDisk.Event.Data) != awkwardData || fromDisk.Header.Get("webhook-id") != id {
		t.Errorf("published %s\nfirst got %s\n then got %s", awkwardData, fromMemory.Body, fromDisk.Body)
	}
	for _, secret := range []string{endpoint.Secret, rotated.Secret} {
		for _, request := range []rig.Request{fromMemory, fromDisk} {
			rig.Check(t, rig.Must(standardwebhooks.NewWebhook(secret))(t).Verify(request.Body, request.Header))
		}
	}
}

func TestAnNtfyButtonAnswers(t *testing.T) {
	service, ntfy := rig.Serve(t), rig.NewReceiver(t, nil)
	service.Subscribe(openapi.EndpointSettings{URL: ntfy.URL + "/my-topic", Format: openapi.FormatNtfy, CanAnswer: new(true)})
	ask := service.Start("ask", "Which database?", "-c", "Postgres", "-c", `"SQLite"; 한`)

	var notification struct {
		Topic   string
		Actions []struct{ Method, URL, Body string }
	}
	request := ntfy.Next()
	rig.Check(t, json.Unmarshal(request.Body, &notification))
	if request.URI != "/" || notification.Topic != "my-topic" || len(notification.Actions) != 3 {
		t.Fatalf("%s got %s", request.URI, request.Body)
	}
	button := notification.Actions[1]
	for range 2 { // people tap twice
		tap := rig.Must(http.NewRequestWithContext(t.Context(), button.Method, button.URL, strings.NewReader(button.Body)))(t)
		tap.Header.Set("Content-Type", "application/json")
		resp, err := http.DefaultClient.Do(tap)
		rig.Check(t, err)
		resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			t.Fatalf("a tap got %s", resp.Status)
		}
	}
	if got := ask.Wait().OK(); got != `"SQLite"; 한`+"\n" {
		t.Errorf("ask printed %q", got)
	}
}

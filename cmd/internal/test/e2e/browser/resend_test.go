//go:build e2e

package browser

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/oapi-codegen/nullable"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestRetryAndRecoverSayThatAnEndpointIsPaused(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	var served atomic.Int32
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		if served.Add(1) == 51 {
			w.Header().Set("Retry-After", "600")
		}
		w.WriteHeader(http.StatusBadRequest)
	})
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, RetryScheduleSeconds: nullable.NewNullableWithValue(make([]float64, 50))})
	service.AwaitDelivery(service.Publish("build.finished", `{}`), endpoint.ID, openapi.DeliveryFailed)

	b.open(service.URL + "/deliveries")
	b.click(".record", "51 attempts")
	b.see("#delivery-facts", "The last 50 of 51")
	b.click("button", "Retry")
	b.see("#retry-problem", "the receiver asked for a pause until")
	b.see("#delivery-facts", "when the pause that the receiver asked for ends")
	b.press(kb.Escape)

	b.open(service.URL + "/endpoints")
	b.click("button", "Recover")
	b.click("dialog button", "Send again")
	b.see(".toast", "asked for a pause, so 1 delivery will be sent at")
}

//go:build e2e

package browser

import (
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/oapi-codegen/nullable"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

func replyWith(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestAnEndpointIsAddedTestedEditedRotatedAndRemoved(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	receiver := rig.NewReceiver(t, nil)
	checkTest := func(secret string) {
		t.Helper()
		b.click("button", "Send test")
		request := receiver.Next()
		rig.Check(t, webhook.Verify(secret, request.Header, request.Body))
		if got := request.Header.Get("X-Key"); got != "a:b" {
			t.Errorf("X-Key = %q", got)
		}
		b.see(".tested", "200")
	}

	b.see("#empty", "No endpoints yet")
	b.click("button", "Add endpoint")
	b.fill("[name=url]", receiver.URL)
	b.click(".chips button", "on_turn_end")
	b.click(".chips button", "pre_verify")
	b.click("label", "Answer questions")
	b.click("summary", "Format")
	b.fill("[name=headers]", "X-Key: a:b")
	b.fill("[name=retry_schedule_seconds]", "1, 30"+kb.Enter)
	secret := b.text(".secret")
	b.click("dialog button", "Close")
	b.see(".charts", "No attempts")
	chartHeight := `document.querySelector('.charts').offsetHeight`
	reserved := evaluate[int](b, chartHeight)
	checkTest(secret)
	b.see("figcaption", "1 attempt")
	if got := evaluate[int](b, chartHeight); got != reserved {
		t.Errorf("the charts took %d px where %d were kept for them, which moves the buttons", got, reserved)
	}

	b.click("button", "Edit")
	b.fill("[name=name]", "ci"+kb.Enter)
	b.see("h2", "ci")
	got := rig.Must(service.Admin.ListEndpointsWithResponse(t.Context(), nil))(t).JSON200.Items[0]
	if !slices.Equal(got.Events, []string{"on_turn_end", "pre_verify"}) || !slices.Equal(got.RetryScheduleSeconds, []float64{1, 30}) || !got.CanAnswer || got.CanApprove {
		t.Errorf("the endpoint is %+v", got)
	}

	b.click("button", "Rotate secret")
	b.click("dialog button", "Rotate")
	rotated := b.text(".secret")
	if rotated == secret {
		t.Error("the secret did not change")
	}
	b.click("dialog button", "Close")
	checkTest(rotated)

	b.expectInConsole("404") // Its charts may be on their way.
	b.click("button", "Remove")
	b.click("dialog button", "Remove")
	b.see("#empty", "No endpoints yet")
}

func TestARefusedEndpointKeepsItsFormAndNamesTheField(t *testing.T) {
	_, b := signedIn(t, "/endpoints")
	b.expectInConsole("422")
	url := rig.NewReceiver(t, nil).URL
	b.click("button", "Add endpoint")
	b.fill("[name=url]", url)
	b.fill("[name=events]", "on_clarfy"+kb.Enter)
	b.see("dialog [role=alert]", "on_clarify")
	b.see("[name=events][aria-invalid=true]", "on_clarfy")
	b.see("[name=url]", url)

	b.click("summary", "Format")
	b.fill("[name=retry_schedule_seconds]", "5 minutes"+kb.Enter)
	b.see("dialog [role=alert]", "numbers of seconds")
}

func TestADisabledEndpointRecoversWhatItMissed(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	receiver := rig.NewReceiver(t, nil)
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
	b.click("button", "Disable")
	b.see(".badge", "disabled")
	missed := service.Publish("build.finished", `{}`)
	service.AwaitDelivery(missed, endpoint.ID, openapi.DeliverySkipped)

	b.click("button", "Enable")
	b.see(".badge", "untried")
	b.click("button", "Recover")
	b.click("dialog button", "Send again")
	b.see(".toast", "Sending 1 delivery again")
	service.AwaitDelivery(missed, endpoint.ID, openapi.DeliveryDelivered)
}

func TestAFailedDeliveryIsInspectedAndRetried(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	var repaired atomic.Bool
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, r *http.Request) {
		if !repaired.Load() {
			replyWith(http.StatusServiceUnavailable, "down for repairs")(w, r)
		}
	})
	endpoint := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, RetryScheduleSeconds: nullable.NewNullableWithValue([]float64{})})
	event := service.Publish("build.finished", `{"n":12345678901234567890,"2":1.50,"1":[],"s":"a\"},:[ <b> 🚀"}`)

	b.see(".badge", "failing")
	b.see("figcaption", "1 failed")
	b.click(".endpoint a", "Deliveries")
	b.click(".record", "failed")
	b.see(".attempt", "503")
	b.see(".attempt", "down for repairs")
	b.see(".payload", `  "data": {
    "n": 12345678901234567890,
    "2": 1.50,
    "1": [],
    "s": "a\"},:[ <b> 🚀"
  }`)

	repaired.Store(true)
	b.click("button", "Retry")
	b.see("#attempts li:nth-child(2)", "200")
	b.see("dialog .badge", "delivered")
	service.AwaitDelivery(event, endpoint.ID, openapi.DeliveryDelivered)
	b.press(kb.Escape)
	b.see(".record", "delivered")
}

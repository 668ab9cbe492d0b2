//go:build e2e

package browser

// A save changes only what the person changed, a press acts once, and a card shows what holds.

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/oapi-codegen/nullable"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func change(t *testing.T, service *rig.Service, id string, settings openapi.EndpointSettings) {
	t.Helper()
	rig.Must(service.Admin.UpdateEndpointWithResponse(t.Context(), id, settings))(t)
}

func stored(t *testing.T, service *rig.Service, id string) openapi.Endpoint {
	t.Helper()
	return *rig.Must(service.Admin.GetEndpointWithResponse(t.Context(), id))(t).JSON200
}

func TestASaveUndoesNobodyElses(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	receiver := rig.NewReceiver(t, nil)
	id := service.Subscribe(openapi.EndpointSettings{
		URL: receiver.URL + "/old", CanApprove: new(true), Events: []string{"a.one", "a.two"}, Headers: &map[string]string{"X-Old": "1", "X-Kept": "2"},
	}).ID
	b.click("button", "Edit")
	change(t, service, id, openapi.EndpointSettings{
		URL: receiver.URL + "/new", CanApprove: new(false), Events: []string{"a.two", "a.theirs"}, Headers: &map[string]string{"X-Kept": "[hidden]", "X-Theirs": "3"},
	})
	b.fill("[name=events]", "a.one, a.two, a.mine")
	b.click("summary", "Format")
	b.fill("[name=headers]", "X-Kept: [hidden]"+kb.Enter+"X-Old: [hidden]"+kb.Enter+"X-Mine: 4")
	b.fill("[name=timeout_seconds]", "20"+kb.Enter)
	b.seeNo("dialog", "")

	got := stored(t, service, id)
	if got.TimeoutSeconds != 20 || got.CanApprove || got.URL != receiver.URL+"/new" || !slices.Equal(got.Events, []string{"a.two", "a.theirs", "a.mine"}) {
		t.Errorf("the endpoint is %+v", got)
	}
	b.click("button", "Send test")
	header := receiver.Next().Header
	for name, want := range map[string]string{"X-Old": "", "X-Kept": "2", "X-Theirs": "3", "X-Mine": "4"} {
		if got := header.Get(name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestAHeaderThatOnlyContainsHiddenIsRefused(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	b.expectInConsole("422")
	service.Subscribe(openapi.EndpointSettings{URL: rig.NewReceiver(t, nil).URL, Headers: &map[string]string{"Authorization": "old"}})
	b.click("button", "Edit")
	b.click("summary", "Format")
	b.fill("[name=headers]", "Authorization: Bearer [hidden]")
	b.click("button", "Save")
	b.see("dialog [role=alert]", "give the whole value")
}

// The service guesses the format again only if the change names none.
func TestAChangedURLIsSavedWithoutTheOldFormat(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	url := rig.NewReceiver(t, nil).URL
	service.Subscribe(openapi.EndpointSettings{URL: url})
	b.click("button", "Edit")
	checkWrites := b.countWrites()
	b.fill("[name=url]", url+"/new"+kb.Enter)
	b.see(".address", "/new")
	checkWrites(1)
	if got, want := evaluate[string](b, "network.lastBody"), `{"url":"`+url+`/new"}`; got != want {
		t.Errorf("the page sent %s, want %s", got, want)
	}
}

func TestASlowSaveLeavesTheNextFormAlone(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	service.Subscribe(openapi.EndpointSettings{URL: rig.NewReceiver(t, nil).URL})
	b.click("button", "Edit")
	b.delay(replies)
	b.fill("[name=name]", "ci"+kb.Enter+kb.Escape)
	b.click("button", "Add endpoint")
	b.fill("[name=name]", "half a na")
	b.release()
	b.see(".toast", "Saved")
	b.see("[name=name]", "half a na")
	b.seeNo(".secret", "")
}

func TestASaveThatFailsAfterItsFormWasClosedSaysSo(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	b.expectInConsole("422")
	service.Subscribe(openapi.EndpointSettings{URL: rig.NewReceiver(t, nil).URL})
	b.click("button", "Edit")
	b.delay(requests)
	b.fill("[name=events]", "on_clarfy"+kb.Enter+kb.Escape)
	b.seeNo("dialog", "")
	b.release()
	b.see(".toast.bad", "Edit endpoint")
	b.click(".toast button", "Close")
	b.seeNo(".toast", "")
}

func TestADoubleClickActsOnce(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	receiver := rig.NewReceiver(t, replyWith(http.StatusBadRequest, ""))
	id := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, RetryScheduleSeconds: nullable.NewNullableWithValue([]float64{})}).ID
	service.AwaitDelivery(service.Publish("build.finished", `{}`), id, openapi.DeliveryFailed)

	// The reply comes between the two clicks.
	b.see(".badge", "failing")
	checkWrites := b.countWrites()
	at := b.aim("button", "Disable")
	b.clickAt(at)
	b.see("button", "Enable")
	b.clickAgain(at)
	checkWrites(1)
	change(t, service, id, openapi.EndpointSettings{Enabled: new(true)})

	// It comes after both, and after a key too.
	b.open(service.URL + "/deliveries")
	b.click(".record", "build.finished")
	checkWrites = b.countWrites()
	b.delay(replies)
	at = b.aim("button", "Retry")
	b.clickAt(at)
	b.clickAgain(at)
	b.press(kb.Enter)
	checkWrites(1)
}

func TestATestResultGoesOnceItNoLongerHolds(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	var broken atomic.Bool
	receiver := rig.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request) {
		if broken.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	id := service.Subscribe(openapi.EndpointSettings{URL: receiver.URL}).ID
	b.click("button", "Send test")
	b.see(".tested", "200")
	change(t, service, id, openapi.EndpointSettings{URL: receiver.URL + "/other"})
	b.see(".address", "/other")
	b.seeNo(".tested", "200")

	b.click("button", "Send test")
	b.see(".tested", "200")
	broken.Store(true)
	service.Publish("build.finished", `{}`)
	b.see(".facts", "Last error")
	b.seeNo(".tested .good", "200")
}

func TestRotatingAHermesSecretPromisesNoOverlap(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	service.Subscribe(openapi.EndpointSettings{URL: rig.NewReceiver(t, nil).URL, Format: "hermes"})
	b.click("button", "Rotate secret")
	b.see("dialog", "the new secret at once")
	b.seeNo("dialog", "24 hours")
}

func TestErrorsUseThePagesWords(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	b.expectInConsole("409", "422")
	service.Subscribe(openapi.EndpointSettings{URL: rig.NewReceiver(t, nil).URL, Enabled: new(false)})
	b.click("button", "Edit")
	b.click("summary", "Format")
	b.fill("[name=timeout_seconds]", "90"+kb.Enter)
	b.see("dialog [role=alert]", "“Timeout in seconds” must be at most 60, unless “Keep a turn going")
	b.press(kb.Escape)
	b.click("button", "Recover")
	b.click("dialog button", "Send again")
	b.see("dialog [role=alert]", "Enable it on the Endpoints page")
}

func TestUnnamedEndpointsDifferAndANewOneIsShown(t *testing.T) {
	service, b := signedIn(t, "/endpoints")
	url := rig.NewReceiver(t, nil).URL
	for i := range 20 {
		service.Subscribe(openapi.EndpointSettings{URL: fmt.Sprintf("%s/hook?key=%d", url, i)})
	}
	b.see(".endpoint:nth-child(20)", "")
	if got := evaluate[int](b, `new Set([...document.querySelectorAll('.endpoint h2')].slice(0, 2).map((name) => name.innerText)).size`); got != 2 {
		t.Error("two endpoints have the same heading")
	}
	b.click("button", "Add endpoint")
	b.fill("[name=url]", url)
	b.fill("[name=name]", "the newest"+kb.Enter)
	b.click("dialog button", "Close")
	until[bool](b, "the new endpoint to be on screen", shown("h2", "the newest")+".getBoundingClientRect().top < innerHeight")
}

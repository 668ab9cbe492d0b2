//go:build e2e

package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

func TestTheInboxOutlivesARestartOfTheService(t *testing.T) {
	service, b := signedIn(t, "/")
	b.expectInConsole("net::ERR_")
	q := service.Ask(question("What should it be called?"))
	b.fill("textarea", "price list")

	service.Kill()
	b.see("#connection", "Reconnecting")
	b.see("#trouble", "does not reply")
	b.click("button", "Send")
	b.see(".card [role=alert]", "No reply came")

	service.Restart()
	b.see("#connection", "Live")
	b.see(".card [role=alert]", "has not received this")
	b.seeNo("body", "reply")
	service.Ask(question("After the restart?"))
	b.see(".ask", "After the restart?")
	b.click(card(q)+"button", "Send")
	checkAnswer(t, service, q, "price list")
}

func TestMoreTabsThanABrowserHasConnectionsAllStayLive(t *testing.T) {
	service, first := signedIn(t, "/")
	q := service.Ask(question("Which database?", "Postgres", "SQLite"))
	tabs := make([]*tab, 8)
	for i := range tabs {
		tabs[i] = newTab(first.ctx, t)
		tabs[i].signIn(service, "/questions/"+q.ID)
	}
	// The tab that opened the stream leaves.
	first.open("about:blank")

	last := tabs[len(tabs)-1]
	last.click(".choice", "SQLite")
	last.click("button", "Send")
	for _, b := range tabs {
		b.see(".outcome", "SQLite")
	}
}

func TestABrowserWithoutSharedWorkersIsLiveToo(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.beforeEachPage("delete window.SharedWorker")
	b.signIn(service, "/")
	service.Ask(question("Which database?"))
	b.see(".ask", "Which database?")
}

func TestABurstIsShownInFullWithFewFetches(t *testing.T) {
	const burst = 210
	service, b := signedIn(t, "/")
	evaluate[chromedp.Void](b, "performance.setResourceTimingBufferSize(10000)")
	for i := range burst {
		service.Ask(question(fmt.Sprintf("Number %d?", i+1)))
	}
	b.seeTitle("(200+) Inbox · askhook")
	b.see(".ask", "Number 200?")
	b.see("#overflow", "More questions wait")

	// However fast the questions came, each fetch is followed by a rest.
	if gap := evaluate[float64](b, `Math.min(1000, ...performance.getEntriesByType('resource')
		.filter(({ name }) => name.includes('/v1/questions'))
		.map((fetch, i, all) => (i ? fetch.startTime - all[i - 1].responseEnd : Infinity)))`); gap < 100 {
		t.Errorf("one fetch began %.0f ms after the one before", gap)
	}
}

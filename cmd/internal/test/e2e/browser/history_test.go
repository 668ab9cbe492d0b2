//go:build e2e

package browser

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestHistoryIsLivePagedAndSearchable(t *testing.T) {
	service, b := signedIn(t, "/history")
	b.see("#empty", "No questions yet")
	oldest := service.Ask(question("Which database?", "Postgres", "SQLite"))
	b.see(".record", "waiting")
	service.Answer(oldest.ID, openapi.NewAnswer{Text: "DuckDB, please"})
	b.see(".record", "DuckDB, please")

	for i := range 50 {
		service.Ask(question(fmt.Sprintf("Number %d?", i+1)))
	}
	b.see("li:first-child .record", "Number 50?")
	b.seeNo(".record", "Which database?")
	b.click("button", "Show more")
	b.see("li:last-child .record", "Which database?")

	b.fill("[name=search]", "oracle")
	b.see("#no-match", "No question matches")
	b.fill("[name=search]", "duckdb")
	b.see("li:only-child .record", "Which database?")
	b.do(chromedp.Reload())
	b.click("li:only-child .record", "Which database?")
	b.see(".outcome", "Answer sent by admin")
}

func TestHistoryFindsWhatItsRowsShow(t *testing.T) {
	service, b := signedIn(t, "/history")
	other := approval("git status")
	other.Agent = "codex"
	answerAsResponder(service, b, service.Ask(approval("git push --force")), openapi.Deny)
	service.Answer(service.Ask(other).ID, openapi.NewAnswer{Choices: []string{openapi.Allow}})
	for _, search := range []string{"force git", "Claude Code", "responder", "Deny"} {
		b.open(service.URL + "/history?search=" + url.QueryEscape(search))
		b.see("li:only-child .record", "git push --force")
	}
}

func TestHistorySaysWhoAnsweredAndBackKeepsThePlace(t *testing.T) {
	service := rig.Serve(t)
	for i := range 80 {
		q := service.Ask(question(fmt.Sprintf("Number %d?", i+1)))
		service.Answer(q.ID, openapi.NewAnswer{Text: "yes"})
	}
	b := newBrowser(t)
	b.signIn(service, "/history")
	b.see(".record", "yes by admin")
	b.click("button", "Show more")
	at := b.aim(".record", "Number 15?")
	b.clickAt(at)
	b.see(".ask", "Number 15?")

	service.Ask(question("A newer one?"))
	evaluate[chromedp.Void](b, "history.back()")
	b.see(".record", "A newer one?")
	until[bool](b, "the row to be where it was", fmt.Sprintf(`document.elementFromPoint(%f, %f).closest('.record').innerText.includes('Number 15?')`, at.X, at.Y))
}

func TestAHalfTypedEventTypeIsNoError(t *testing.T) {
	service, b := signedIn(t, "/history/events")
	b.expectInConsole("422")
	service.Publish("build.finished", `{}`)
	b.see(".record", "build.finished")
	b.fill("[name=type]", "build.")
	b.see("#no-match", "No event matches")
	b.seeNo("#trouble", "type")
}

func TestEventsAreFilteredAndUnfold(t *testing.T) {
	service, b := signedIn(t, "/history/events")
	service.Publish("build.finished", `{"agent":{"odd":1},"cwd":7,"branch":"main"}`)
	service.Publish("deploy.started", `{}`)
	b.see(".record", "deploy.started")
	b.fill("[name=type]", "build.*")
	b.click("li:only-child .record", "build.finished")
	b.see(".payload", `"branch": "main"`)
}

// The page's clock and timers are replaced, so that nothing here takes time.
func TestAListThatIsSlowToReadIsReadLessOften(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.open(service.URL + "/sign-in")
	rested := evaluate[int](b, `import('/assets/js/lib/refresh.js').then(async ({ coalesce, inBackground }) => {
		let now = 0;
		performance.now = () => now;
		window.setTimeout = (resume, ms) => { now += ms; resume(); };
		await inBackground(coalesce(() => { now += 2000; }))();
		return now - 2000;
	})`)
	if rested < 18_000 {
		t.Errorf("after a read of 2 s the page rested %d ms, want nine times as long", rested)
	}
}

func TestAnUnknownQuestionSaysSo(t *testing.T) {
	service, b := signedIn(t, "/")
	b.expectInConsole("404")
	b.open(service.URL + "/questions/qst_missing")
	b.see("#empty", "No such question")
}

//go:build e2e

package browser

// Nothing answers a question unless the person acted on that question while it was in view from its top.

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/askhook/askhook/openapi"
)

func (b *tab) checkTitleOnScreen(q openapi.Question) {
	b.t.Helper()
	if top := evaluate[float64](b, shown(field(q)+".ask", "")+".getBoundingClientRect().top / innerHeight"); top < 0 || top >= 1 {
		b.t.Errorf("the title of %q is at %.1f screens, want it on screen", q.Question, top)
	}
}

func TestWhenALongRequestLeavesTheNextIsShownFromItsTop(t *testing.T) {
	for name, size := range map[string]func(*tab){"desktop": (*tab).desktop, "phone": (*tab).phone} {
		t.Run(name, func(t *testing.T) {
			service, b := signedIn(t, "/")
			size(b)
			first, second := service.Ask(longApproval("First?")), service.Ask(longApproval("Second?"))
			b.see(".ask", "Second?")
			checkWrites := b.countWrites()
			allow := b.aim(field(first)+"button", "Allow")

			service.Answer(first.ID, openapi.NewAnswer{Choices: []string{openapi.Deny}})
			b.seeNo(".ask", "First?")
			b.settle()
			b.clickAt(allow)
			checkWrites(0)
			b.checkTitleOnScreen(second)

			b.click(field(second)+"button", "Allow")
			checkAnswer(t, service, second, "", openapi.Allow)
		})
	}
}

func TestOneTapEachClearsAPhonesInbox(t *testing.T) {
	service, b := signedIn(t, "/")
	b.phone()
	asked := []openapi.Question{service.Ask(longApproval("First?")), service.Ask(approval("ls")), service.Ask(longApproval("Third?"))}
	for _, q := range asked {
		b.tap(field(q)+"button", "Allow")
		checkAnswer(t, service, q, "", openapi.Allow)
		b.seeNo(field(q), "")
	}
}

func TestTheFocusPassesToTheTopOfTheNextRequest(t *testing.T) {
	service, b := signedIn(t, "/")
	above, mine := service.Ask(longApproval("Above?")), service.Ask(approval("ls"))
	b.see(field(mine), "ls")
	b.press("jj1" + kb.Enter)
	checkAnswer(t, service, mine, "", openapi.Allow)
	b.see(".question:focus", "Above?")
	b.checkTitleOnScreen(above)
}

func TestARequestWhoseTopWasNeverInViewIsNotAllowed(t *testing.T) {
	service, b := signedIn(t, "/")
	service.Ask(longApproval("First?"))
	unread := service.Ask(longApproval("Second?"))
	checkWrites := b.countWrites()
	b.click(field(unread)+"button", "Allow")
	checkWrites(0)
	b.see(field(unread)+".hint", "Read this from its top")
	b.checkTitleOnScreen(unread)

	b.click(field(unread)+"button", "Allow")
	checkAnswer(t, service, unread, "", openapi.Allow)
}

func TestALongRequestStaysPutWhileOthersComeAndGo(t *testing.T) {
	service, b := signedIn(t, "/")
	above, mine, below := service.Ask(approval("ls")), service.Ask(longApproval("Mine?")), service.Ask(longApproval("Below?"))
	b.see(".ask", "Below?")
	allow := b.aim(field(mine)+"button", "Allow")
	for _, other := range []openapi.Question{above, below} {
		service.Answer(other.ID, openapi.NewAnswer{Choices: []string{openapi.Deny}})
		b.seeNo(field(other), "")
	}
	b.settle()
	b.clickAt(allow)
	checkAnswer(t, service, mine, "", openapi.Allow)
}

func TestEnterSendsOnlyItsOwnQuestionOfAGroup(t *testing.T) {
	service, b := signedIn(t, "/")
	choice, open := service.Ask(inGroup(question("Which database?", "Postgres", "SQLite"))), service.Ask(inGroup(question("What should it be called?")))
	b.fill(field(open)+"textarea", "half a thou")
	checkWrites := b.countWrites()
	b.click(".choice", "SQLite")
	b.press(kb.Enter)
	checkAnswer(t, service, choice, "", "SQLite")
	b.see("form", "1 to go")
	checkWrites(1)
	b.see(field(open)+"textarea", "half a thou")
}

func TestSendTakesAGroupsAnswersAsTheyStoodWhenItWasPressed(t *testing.T) {
	service, b := signedIn(t, "/")
	first, second := service.Ask(inGroup(question("First?"))), service.Ask(inGroup(question("Second?")))
	b.fill(field(first)+"textarea", "one")
	b.fill(field(second)+"textarea", "two")
	b.delay(requests)
	b.click("button", "Send")
	b.see("button", "Send 2 answers")
	b.fill(field(second)+"textarea", "on second thou")
	b.release()
	checkAnswer(t, service, first, "one")
	checkAnswer(t, service, second, "two")
}

func TestASecondEnterDoesNotSendTheNextDraft(t *testing.T) {
	service, b := signedIn(t, "/")
	first, next := service.Ask(question("Which database?", "Postgres", "SQLite")), service.Ask(question("What should it be called?"))
	b.fill(field(next)+"textarea", "half a thou")
	checkWrites := b.countWrites()
	b.click(".choice", "SQLite")
	b.press(kb.Enter)
	checkAnswer(t, service, first, "", "SQLite")
	b.see(".question:focus", "called?")
	b.settle() // However late it comes.
	b.press(kb.Enter)
	checkWrites(1)
	b.see(".hint", "not picked")

	b.press("j" + kb.Enter)
	checkAnswer(t, service, next, "half a thou")
}

func TestKeysThatAreTypedAheadDoNotAllowTheNextRequest(t *testing.T) {
	service, b := signedIn(t, "/")
	service.Ask(approval("ls"))
	next := service.Ask(approval("rm -rf build"))
	b.see(field(next), "rm -rf")
	checkWrites := b.countWrites()
	// This presses Allow just after the focus arrives, as a repeated "1 Enter" would.
	evaluate[chromedp.Void](b, fmt.Sprintf(`%s.addEventListener('focus', ({ target }) => queueMicrotask(() => {
		target.querySelector('.allow').click();
		window.pressed = true;
	}), { once: true })`, shown(field(next), "")))
	b.press("j1" + kb.Enter)
	until[bool](b, "the second press", "window.pressed")
	checkWrites(1)
	b.see(".hint", "only just come up")
}

func TestCtrlEnterInAReasonSendsNothingAndSaysWhy(t *testing.T) {
	service, b := signedIn(t, "/")
	sibling, command := service.Ask(inGroup(question("What should it be called?"))), service.Ask(inGroup(approval("make")))
	b.fill(field(sibling)+"textarea", "half a thou")
	b.fill(field(command)+"textarea", "Not now")
	checkWrites := b.countWrites()
	b.pressCtrlEnter()
	checkWrites(0)
	b.see(field(command)+".hint", "Press Allow or Deny")
	b.click("button", "Deny")
	checkAnswer(t, service, command, "Not now", openapi.Deny)
	checkWrites(1)
}

func TestAReloadKeepsTheTicksWithTheText(t *testing.T) {
	service, b := signedIn(t, "/")
	several := question("Which systems?", "Linux", "macOS", "Windows")
	several.MultiSelect = true
	q := service.Ask(several)
	b.click(".choice", "Windows")
	b.click(".choice", "Linux")
	b.fill("textarea", "and BSD")
	b.do(chromedp.Reload())
	b.click("button", "Send")
	checkAnswer(t, service, q, "and BSD", "Linux", "Windows")
}

func TestDismissSaysThatItCoversTheWholeGroup(t *testing.T) {
	service, b := signedIn(t, "/")
	group := []openapi.Question{service.Ask(inGroup(question("First?"))), service.Ask(inGroup(approval("make")))}
	b.click("button", "Dismiss all 2")
	for _, q := range group {
		if got := awaitSettled(t, service, q).CancelReason; got != openapi.ReasonDismissed {
			t.Errorf("%s: cancel_reason = %q", q.Question, got)
		}
	}
	b.see("#empty", "Nothing")
}

func TestADoubleClickOnAChoiceLeavesItChosen(t *testing.T) {
	service, b := signedIn(t, "/")
	q := service.Ask(question("Which database?", "Postgres", "SQLite"))
	b.fill("textarea", "for now")
	at := b.aim(".choice", "SQLite")
	b.clickAt(at)
	b.clickAgain(at)
	b.click("button", "Send")
	checkAnswer(t, service, q, "for now", "SQLite")
}

func TestASlowReplyKeepsTheKeyboardsPlace(t *testing.T) {
	service, b := signedIn(t, "/")
	first := service.Ask(approval("ls"))
	service.Ask(question("Second?"))
	third := service.Ask(question("Third?"))
	b.see(".ask", "Third?")

	// The stream tells of the answer before its reply does.
	b.delay(replies)
	b.press("j1" + kb.Enter)
	checkAnswer(t, service, first, "", openapi.Allow)
	b.seeTitle("(2) Inbox · askhook")
	b.release()
	b.see(".question:focus", "Second?")

	// The person has gone on by the time the reply comes.
	b.settle()
	b.delay(replies)
	b.press("tyes")
	b.pressCtrlEnter()
	b.press(kb.Escape + "jtone")
	b.release()
	b.seeNo(".ask", "Second?")
	b.press(" two")
	b.see(field(third)+"textarea:focus", "one two")
}

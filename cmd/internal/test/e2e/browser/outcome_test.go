//go:build e2e

package browser

// The page claims only what happened, and an action that lost says so until it is closed.

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func answerAsResponder(service *rig.Service, b *tab, q openapi.Question, choice string) {
	b.t.Helper()
	other := service.Connect(service.Token(openapi.RoleResponder))
	rig.Must(other.AnswerQuestionWithResponse(b.t.Context(), q.ID, openapi.NewAnswer{Choices: []string{choice}}))(b.t)
}

// loseToAllow presses Deny on a question's own page, just too late.
func loseToAllow(service *rig.Service, b *tab, q openapi.Question) {
	b.t.Helper()
	b.open(service.URL + "/questions/" + q.ID)
	b.delay(requests)
	b.click("button", "Deny")
	answerAsResponder(service, b, q, openapi.Allow)
	b.release()
	b.see(".problem", "Your “Deny” did not count: responder answered “Allow” first.")
}

func TestAnActionThatLostSaysWhoWonUntilItIsClosed(t *testing.T) {
	for _, action := range []string{"Deny", "Allow", "Dismiss"} {
		t.Run(action, func(t *testing.T) {
			service, b := signedIn(t, "/")
			b.expectInConsole("409")
			q := service.Ask(approval("rm -rf build"))
			b.delay(requests)
			b.click("button", action)
			answerAsResponder(service, b, q, openapi.Allow)
			b.seeTitle("Inbox · askhook")
			b.release()

			const notice = "did not count: responder answered “Allow” first."
			b.see(field(q)+".problem", notice)
			b.seeNo(".toast", "")
			b.do(chromedp.Reload())
			b.see(field(q)+".problem", notice)
			b.click(field(q)+"button", "Close")
			b.see("#empty", "Nothing")
		})
	}
}

func TestALinkThatLostSaysWhoWon(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.expectInConsole("409")
	q, link := subscribePhone(t, service)(approval("rm -rf build"))
	b.phone()
	b.open(link)
	b.delay(requests)
	b.click("button", "Deny")
	answerAsResponder(service, b, q, openapi.Allow)
	b.release()
	b.see(".problem", "Your “Deny” did not count: responder answered “Allow” first.")
}

func TestAnAnswerWhoseReplyIsLostIsFoundToHaveArrived(t *testing.T) {
	service, b := signedIn(t, "/")
	q := service.Ask(question("What should it be called?"))
	b.fill("textarea", "price list")
	b.delay(replies)
	b.click("button", "Send")
	checkAnswer(t, service, q, "price list")
	b.drop()
	b.see(".toast", "Sent: price list")
	b.see("#empty", "Nothing")
	b.seeNo("body", "reply")
}

func TestAnAnswerThatIsLostOnItsWayIsKeptToSendAgain(t *testing.T) {
	service, b := signedIn(t, "/")
	q := service.Ask(question("What should it be called?"))
	b.fill("textarea", "price list")
	b.delay(requests)
	b.click("button", "Send")
	b.drop()
	b.see(".problem", "has not received this")
	b.click("button", "Send")
	checkAnswer(t, service, q, "price list")
}

func TestTheBannerGoesOnceAFailedReadWorks(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.beforeEachPage("window.setInterval = () => {}") // The page's periodic look must not be what mends it.
	b.signIn(service, "/")
	b.delay(reads)
	evaluate[chromedp.Void](b, `network.drop(new TypeError('Failed to fetch'))`)
	service.Ask(question("Which database?"))
	b.see("#trouble", "does not reply")
	b.release()
	b.see(".ask", "Which database?")
	b.seeNo("#trouble", "does not reply")
}

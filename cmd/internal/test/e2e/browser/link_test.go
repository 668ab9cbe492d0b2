//go:build e2e

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// subscribePhone adds an endpoint that gets answer links. It returns the
// function that asks a question, and gives the question and its link.
func subscribePhone(t *testing.T, service *rig.Service) func(openapi.NewQuestion) (openapi.Question, string) {
	receiver := rig.NewReceiver(t, nil)
	service.Subscribe(openapi.EndpointSettings{
		URL: receiver.URL, Name: new("phone"), Events: []string{openapi.TypeClarify, openapi.TypeApproval},
		CanAnswer: new(true), CanApprove: new(true),
	})
	return func(q openapi.NewQuestion) (openapi.Question, string) {
		return service.Ask(q), receiver.Next().Event.AnswerURL
	}
}

func TestALinkAnswersAtPhoneWidth(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	ask := subscribePhone(t, service)
	b.phone()

	q, link := ask(question("Which database?", "Postgres", "SQLite"))
	b.open(link)
	b.click(".choice", "SQLite")
	b.checkFitsWidth("the answer page")
	checkPending(t, service, q)
	b.click("button", "Send")
	b.see(".outcome", "Answer sent by phone")
	checkAnswer(t, service, q, "", "SQLite")

	b.do(chromedp.Reload())
	b.see("form .outcome", "SQLite")
	b.seeNo("button, textarea, input", "")
}

func TestALinkShowsItsGroupAsOneForm(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	ask := subscribePhone(t, service)
	b.phone()

	first, link := ask(inGroup(question("Which database?", "Postgres", "SQLite")))
	second, _ := ask(inGroup(question("Which region?", "Europe", "Asia")))
	b.open(link)
	b.click(".choice", "Postgres")
	third, _ := ask(inGroup(question("What should it be called?")))
	b.see("form", "3 questions asked together. The agent goes on once all are answered.")
	b.fill(field(third)+"textarea", "shop")
	b.click("button", "Send")
	b.see("form", "1 to go")
	checkAnswer(t, service, first, "", "Postgres")
	checkAnswer(t, service, third, "shop")
	checkPending(t, service, second)

	b.click(".choice", "Asia")
	b.click("button", "Send")
	checkAnswer(t, service, second, "", "Asia")
}

func TestAllowStandsBelowTheWholeDetail(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.phone()
	filler := strings.Repeat(" ", 400) + strings.Repeat("x", 400) + strings.Repeat("\n", 200)
	q, link := subscribePhone(t, service)(approval("cat \u202Etxt.exe\x1b[2K\r\U000E0041" + filler + "; rm -rf ~"))
	b.open(link)

	b.see("form .detail", `cat \u202Etxt.exe\u001B[2K\u000D\U000E0041`+filler+"; rm -rf ~")
	if !evaluate[bool](b, `((detail, allow) => detail.scrollHeight === detail.clientHeight && detail.scrollWidth === detail.clientWidth
		&& detail.getBoundingClientRect().bottom < allow.getBoundingClientRect().top)(document.querySelector('.detail'), document.querySelector('.allow'))`) {
		t.Error("part of the detail is scrolled out of sight, or comes after Allow")
	}
	b.click("button", "Allow")
	checkAnswer(t, service, q, "", openapi.Allow)
}

func TestALinkWithATrailingSlashStillAnswers(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	q, link := subscribePhone(t, service)(approval("make"))
	b.open(link + "/")
	b.click("button", "Allow")
	checkAnswer(t, service, q, "", openapi.Allow)
}

func TestALinkSaysWhenItCannotAnswer(t *testing.T) {
	service, b := rig.Serve(t), newBrowser(t)
	b.expectInConsole("404")
	ask := subscribePhone(t, service)

	q, link := ask(question("What should it be called?"))
	b.open(link)
	b.fill("textarea", "too late")
	rig.Must(service.Agent.CancelQuestionWithResponse(t.Context(), q.ID, openapi.Cancellation{Reason: openapi.ReasonAnsweredElsewhere}))(t)
	b.see(".outcome", "Answered in the agent’s terminal")
	b.see("textarea", "too late")
	b.seeNo("button", "Send")

	b.open(link[:len(link)-3])
	b.see("h1", "This link does not work")
}

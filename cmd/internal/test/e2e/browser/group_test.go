//go:build e2e

package browser

// A form holds the questions that were asked together, and no others, since Dismiss cancels them all.

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/askhook/askhook/openapi"
)

func TestAFormHoldsExactlyOneGroup(t *testing.T) {
	service, b := signedIn(t, "/")
	for _, c := range []struct {
		name, session string
		change        func(*openapi.NewQuestion)
		together      bool
	}{
		{"another agent", "s", func(q *openapi.NewQuestion) { q.Agent = "codex" }, false},
		{"another host", "s", func(q *openapi.NewQuestion) { q.Host = "laptop" }, false},
		{"another session", "", func(q *openapi.NewQuestion) { q.SessionID = "s" }, false},
		{"another folder and no session", "", func(q *openapi.NewQuestion) { q.Cwd = "/srv/blog" }, false},
		{"another folder of one session", "s", func(q *openapi.NewQuestion) { q.Cwd = "/srv/blog" }, true},
		{"one folder and no session", "", func(*openapi.NewQuestion) {}, true},
	} {
		asked := question(c.name + "?")
		asked.Group, asked.SessionID = c.name, c.session
		mine := service.Ask(asked)
		c.change(&asked)
		other := service.Ask(asked)
		for _, page := range []string{"/", "/questions/" + mine.ID} {
			b.open(service.URL + page)
			b.see(field(mine), "")
			if got := evaluate[bool](b, "!!"+shown(card(mine)+field(other), "")); got != c.together {
				t.Errorf("%s, at %s: in one form = %t, want %t", c.name, page, got, c.together)
			}
		}
	}
}

func TestAGroupInTwoFoldersNamesBothAndStaysPut(t *testing.T) {
	service, b := signedIn(t, "/")
	elsewhere := inGroup(approval("rm -rf build"))
	elsewhere.Cwd = "/srv/blog"
	first, second := service.Ask(inGroup(question("First?"))), service.Ask(elsewhere)
	b.see(field(second), "/srv/blog")
	b.fill(field(second)+"textarea", "Not")
	service.Answer(first.ID, openapi.NewAnswer{Text: "yes"})
	b.seeNo(field(first), "")
	b.press(" there")
	b.see(field(second)+"textarea:focus", "Not there")
}

func TestAGroupIsFoundBehindManyOfItsName(t *testing.T) {
	service, b := signedIn(t, "/")
	asked := inGroup(question("Which database?"))
	asked.SessionID = ""
	for range 100 {
		service.Ask(asked)
	}
	asked.Cwd = "/srv/blog"
	mine := service.Ask(asked)
	service.Ask(asked)
	b.open(service.URL + "/questions/" + mine.ID)
	b.see("button", "Dismiss all 2")
}

func TestAKeyDoesNotDismissWhatHasJustJoinedTheGroup(t *testing.T) {
	service, b := signedIn(t, "/")
	b.see(field(service.Ask(inGroup(question("First?")))), "")
	b.press("jx")
	checkWrites := b.countWrites()
	// This presses Dismiss just after the form grows, as an Enter that was on its way would.
	evaluate[chromedp.Void](b, `new MutationObserver((_, observer) => {
		if (document.querySelectorAll('.question').length < 2) return;
		observer.disconnect();
		document.activeElement.click();
		window.pressed = true;
	}).observe(document.querySelector('.card'), { childList: true, subtree: true })`)
	late := service.Ask(inGroup(question("Second?")))
	until[bool](b, "the press", "window.pressed")
	checkWrites(0)
	b.see(field(late)+".hint", "only just come up")
}

//go:build e2e

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

const markup = `</textarea><img src=x onerror="console.log(1)"><script>console.log(2)</script><i>&amp;`

func (b *tab) checkNoMarkup(page string) {
	b.t.Helper()
	if n := evaluate[int](b, `document.body.querySelectorAll('img[src=x], script, i').length`); n > 0 {
		b.t.Errorf("on %s, an agent's text became %d elements", page, n)
	}
}

func TestAwkwardTextShowsLiterally(t *testing.T) {
	service, b := signedIn(t, "/")
	ask := subscribePhone(t, service)
	b.phone()
	choices := []string{"__init__.py", "Vec<String>", `"double" & 'single'`, "👩‍💻 한국어"}
	text := strings.Join(choices, " ") + markup
	text += strings.Repeat("가", 500) + strings.Repeat("x", 1500-len([]rune(text)))
	q, link := ask(question(text, choices...))

	for _, page := range []string{service.URL, service.URL + "/questions/" + q.ID, link} {
		b.open(page)
		b.see("form .ask", text)
		for _, choice := range choices {
			b.see(".choice", choice)
		}
		b.checkFitsWidth(page)
		b.checkNoMarkup(page)
	}
	b.click(".choice", "한국어")
	b.click("button", "Send")
	checkAnswer(t, service, q, "", choices[3])

	b.open(service.URL + "/history")
	b.see(".record", string([]rune(text)[:200])+"…")
	b.checkFitsWidth("the history")
}

func TestMarkupInAnyFieldStaysText(t *testing.T) {
	service, b := signedIn(t, "/")
	receiver := rig.NewReceiver(t, replyWith(500, markup))
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, Name: new(markup)})
	rig.Must(service.Admin.CreateTokenWithResponse(t.Context(), openapi.NewToken{Name: markup, Role: openapi.RoleAgent}))(t)
	q := service.Ask(openapi.NewQuestion{
		Question: markup, Detail: markup, Agent: markup, Cwd: markup, Host: markup, Model: markup, SessionID: markup, Group: markup,
		Choices: rig.Must(json.Marshal([]map[string]string{{"label": markup, "description": markup}}))(t),
	})
	for _, selector := range []string{".ask", ".detail", ".asker b", ".choice b", ".choice small", ".project code", ".session h3"} {
		b.see(selector, markup)
	}
	b.checkNoMarkup("the inbox")
	service.Answer(q.ID, openapi.NewAnswer{Text: markup})

	b.phone()
	for _, page := range []string{"/questions/" + q.ID, "/history", "/history/events", "/endpoints", "/tokens", "/deliveries"} {
		b.open(service.URL + page)
		b.see(":is(.card, .record)", markup)
		b.checkNoMarkup(page)
		b.checkFitsWidth(page)
	}
	b.click(".record", "on_clarify_resolved")
	b.see(".attempt pre", markup)
	b.see(".payload", "onerror")
	b.checkNoMarkup("the inspector")
}

func TestThePageEscapesTheSameCharactersAsTheService(t *testing.T) {
	service, b := signedIn(t, "/")
	var detail strings.Builder
	for r := rune(1); r <= unicode.MaxRune; r++ {
		if r < 0x250 || unicode.In(r, unicode.Cf, unicode.Z) {
			fmt.Fprintf(&detail, "%c.", r)
		}
	}
	service.Ask(approval(detail.String()))
	b.see(".detail", openapi.Visible(detail.String()))
}

package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/askhook/askhook/openapi"
)

func pending(question string) openapi.Question {
	return openapi.Question{ID: "qst_1", Kind: openapi.KindQuestion, Status: openapi.QuestionPending, Question: question}
}

// textOf returns what a reader of the page sees.
func textOf(t *testing.T, reply *httptest.ResponseRecorder) string {
	t.Helper()
	var text strings.Builder
	for node := range parse(t, reply).Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func TestAgentTextStaysTextInEveryField(t *testing.T) {
	for _, awkward := range []string{
		"__init__.py", "Vec<String>", `"double" and 'single' & &amp;`, "👩‍💻 🚀", "어느 데이터베이스를 쓸까요?",
		`</div></h2><script>alert(1)</script><img src=x onerror=alert(1)>`, "{{.Title}}", strings.Repeat("long ", 400),
	} {
		waiting := pending(awkward)
		waiting.Agent, waiting.Cwd, waiting.Detail, waiting.Choices = awkward, awkward, awkward, []string{awkward}
		answered := pending("Answered?")
		answered.Status = openapi.QuestionAnswered
		answered.Answer = &openapi.Answer{Choices: []string{awkward}, Text: awkward, By: openapi.Answerer{Name: awkward}}
		cancelled := pending("Cancelled?")
		cancelled.Status, cancelled.CancelReason = openapi.QuestionCancelled, awkward

		const fields = 9
		if got := strings.Count(textOf(t, get(newSite(waiting, answered, cancelled), "/answer/live")), awkward); got != fields {
			t.Errorf("%.40q shows literally %d times, want %d", awkward, got, fields)
		}
	}
}

func TestAnApprovalShowsItsWholeDetailWithNothingUnseen(t *testing.T) {
	approval := pending("Run this?")
	approval.Kind = openapi.KindApproval
	filler := strings.Repeat("echo ok\n", 12_000)
	approval.Detail = "cat \u202Etxt.exe\x1b[2K\r" + filler + "rm -rf build"

	if text := textOf(t, get(newSite(approval), "/answer/live")); !strings.Contains(text, `cat \u202Etxt.exe\u001B[2K\u000D`+filler+"rm -rf build") {
		t.Errorf("the page lacks the whole detail with its escapes:\n%.600s", text)
	}
}

func TestTheAnswerPageSaysHowThingsStand(t *testing.T) {
	with := func(change func(*openapi.Question)) []openapi.Question {
		question := pending("Which database?")
		question.Choices = []string{"Postgres", "SQLite"}
		change(&question)
		return []openapi.Question{question}
	}
	for name, c := range map[string]struct {
		link         string
		questions    []openapi.Question
		status       int
		says, notSay string
	}{
		"pending": {"live", with(func(*openapi.Question) {}), http.StatusOK, "SQLite", "all are answered"},
		"group":   {"live", []openapi.Question{pending("A?"), pending("B?")}, http.StatusOK, "The agent goes on once all are answered", "sent"},
		"answered": {"live", with(func(q *openapi.Question) {
			q.Status, q.Answer = openapi.QuestionAnswered, &openapi.Answer{Choices: []string{"SQLite"}, By: openapi.Answerer{Name: "phone"}}
		}), http.StatusOK, "Answer sent by phone", "Postgres"},
		"expired":       {"live", with(func(q *openapi.Question) { q.Status = openapi.QuestionExpired }), http.StatusOK, "Expired", "Postgres"},
		"cancelled":     {"live", with(func(q *openapi.Question) { q.Status = openapi.QuestionCancelled }), http.StatusOK, "Cancelled", "Postgres"},
		"terminal only": {"live", with(func(q *openapi.Question) { q.TerminalOnly = true }), http.StatusOK, "its own terminal", "Postgres"},
		"dead link":     {"dead", nil, http.StatusNotFound, "This link does not work", "Reload"},
		"store trouble": {"unreadable", nil, http.StatusServiceUnavailable, "Reload this page", "askhook.db"},
	} {
		reply := get(newSite(c.questions...), "/answer/"+c.link)
		if text := textOf(t, reply); reply.Code != c.status || !strings.Contains(text, c.says) || strings.Contains(text, c.notSay) {
			t.Errorf("%s: got %d, want %d with %q and without %q:\n%s", name, reply.Code, c.status, c.says, c.notSay, text)
		}
	}
}

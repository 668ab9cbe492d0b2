package server_test

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/askhook/askhook/openapi"
)

const whichDatabase = `{"question": "Which database?", "choices": ["Postgres", "SQLite"]}`

func TestAQuestionGoesOutSignedAndItsAnswerComesBack(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe("", replies(204))
	q := r.ask(`{"question": " Which? ", "choices": [" a ", "", "b", "b", {"label": "c", "description": "third"}, 4, "e"],
		"session_id": "s", "metadata": {"z": 1, "a": 12345678901234567890}}`)

	asked := rec.next()
	if diff := cmp.Diff(q, asked.question()); asked.Type != openapi.TypeClarify || diff != "" {
		t.Errorf("%s differs from the reply:\n%s", asked.Type, diff)
	}
	if got, want := fmt.Sprintf("%q %q %q %s", q.Question, q.Choices, q.Descriptions, q.Metadata),
		`"Which?" ["a" "b" "c" "4"] ["" "" "third" ""] {"z":1,"a":12345678901234567890}`; got != want {
		t.Errorf("question = %s, want %s", got, want)
	}
	if life := q.ExpiresAt.Sub(q.CreatedAt); life != 24*time.Hour || asked.AnswerURL != "" {
		t.Errorf("life = %v and answer_url = %q, want a day and none", life, asked.AnswerURL)
	}

	waited := make(chan reply)
	go func() { waited <- r.call("GET /v1/questions/"+q.ID+"?wait=60", "") }()
	r.answer(q, `{"choices": ["b"], "text": "why not"}`).want(200)
	got := as[openapi.Question](receive(t, waited))
	if a := got.Answer; a == nil || a.Choices[0] != "b" || a.Text != "why not" || a.By.Kind != openapi.ByToken || a.By.Name != "admin" {
		t.Errorf("the waiter got %+v", a)
	}
	if resolved := rec.next(); resolved.Type != openapi.TypeClarifyResolved || !cmp.Equal(resolved.question(), got) {
		t.Errorf("then came %s", resolved.body)
	}
}

func TestARefusedQuestionFiresNothing(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ body, field, mention string }{
		{`{}`, "question", "blank"},
		{`{"question": " \n\u00a0"}`, "question", "blank"},
		{`{"question": 7}`, "question", "a string"},
		{`{"question": "q", "choices": "a, b"}`, "choices", "list"},
		{`{"question": "q", "choices": {"a": 1}}`, "choices", "list"},
		{`{"question": "q", "choices": ["` + strings.Repeat("가", 1001) + `"]}`, "choices", "1000"},
		{`{"question": "` + strings.Repeat("가", 8001) + `"}`, "question", "8000"},
		{`{"question": "q", "detail": "` + strings.Repeat("x", 100_001) + `"}`, "detail", "100000"},
		{`{"question": "q", "kind": "poll"}`, "kind", "question or approval"},
		{`{"question": "q", "kind": "approval", "choices": ["Yes"]}`, "choices", "Allow and Deny"},
		{`{"question": "q", "timeout_seconds": -1}`, "timeout_seconds", "at least 0"},
		{`{"question": "q", "timeout": 5}`, "timeout", "Did you mean timeout_seconds?"},
		{`{"question": "q", "metadata": []}`, "metadata", "object"},
	} {
		r.call("POST /v1/questions", c.body).invalid(c.field, c.mention)
	}
	if events := r.events("*"); len(events) != 0 {
		t.Errorf("fired %v", events)
	}
	r.ask(`{"question": "` + strings.Repeat("가", 8000) + `"}`)
}

func TestOfFiftyAnswersExactlyOneWins(t *testing.T) {
	r := newRig(t)
	rec := r.subscribe(`"events": ["on_clarify_resolved"]`, replies(204))
	q := r.ask(whichDatabase)

	results := make([]reply, 50)
	var answering sync.WaitGroup
	for i := range results {
		answering.Go(func() { results[i] = r.answer(q, fmt.Sprintf(`{"text": "answer %d"}`, i)) })
	}
	answering.Wait()

	var winners []string
	for i, got := range results {
		if got.status == 200 {
			winners = append(winners, fmt.Sprint("answer ", i))
		} else {
			got.refused(409, "already_answered", "first answer")
		}
	}
	if sent := rec.next().question().Answer.Text; len(winners) != 1 || sent != winners[0] {
		t.Errorf("winners = %q, and the webhook says %q", winners, sent)
	}
	if events, deliveries := r.events(openapi.TypeClarifyResolved), rec.deliveries(""); len(events) != 1 || len(deliveries) != 1 {
		t.Errorf("%d resolved events and %d deliveries, want one of each", len(events), len(deliveries))
	}
}

func TestAnAnswerThatDoesNotFitLeavesTheQuestionOpen(t *testing.T) {
	r := newRig(t)
	approval := `{"question": "Run it?", "kind": "approval"}`
	for _, c := range []struct{ question, answer, field, mention string }{
		{whichDatabase, `{"choices": ["MySQL"]}`, "choices", "not offered"},
		{whichDatabase, `{"choices": ["Postgres", "SQLite"]}`, "choices", "one label"},
		{whichDatabase, `{"choices": [], "text": " "}`, "text", "blank"},
		{whichDatabase, `{"text": "` + strings.Repeat("x", 32_001) + `"}`, "text", "32000"},
		{`{"question": "Why?", "multi_select": true}`, `{"choices": ["a"]}`, "choices", "offers none"},
		{`{"question": "Why?", "terminal_only": true}`, `{"text": "a"}`, "answer", "terminal"},
		{approval, `{"text": "Allow"}`, "choices", "Allow"},
		{approval, `{"choices": ["allow"]}`, "choices", "Allow"},
		{approval, `{"choices": ["Allow", "Deny"]}`, "choices", "Allow"},
	} {
		q := r.ask(c.question)
		r.answer(q, c.answer).invalid(c.field, c.mention)
		if got := get[openapi.Question](r, "/v1/questions/"+q.ID); got.Status != openapi.QuestionPending {
			t.Errorf("after %.40s the question is %s", c.answer, got.Status)
		}
	}
}

func TestOnlyItsSenderMayRepeatAnAnswer(t *testing.T) {
	r := newRig(t)
	other, _ := r.bearer(openapi.RoleResponder)
	q := r.ask(`{"question": "Which?", "choices": ["a", "b", "c"], "multi_select": true}`)
	first := as[openapi.Question](r.answer(q, `{"choices": ["c", "a"]}`).want(200))

	again := as[openapi.Question](r.answer(q, `{"choices": ["a", "c"]}`).want(200))
	if !cmp.Equal(first, again) || !cmp.Equal(first.Answer.Choices, []string{"a", "c"}) {
		t.Errorf("first = %+v, again = %+v", first.Answer, again.Answer)
	}
	r.answer(q, `{"choices": ["a", "c"]}`, "Authorization", other).refused(409, "already_answered", "")
	r.call("POST /v1/questions/"+q.ID+"/cancel", "").refused(409, "already_answered", "")
}

func TestApprovalsHaveTheirOwnEvents(t *testing.T) {
	r := newRig(t)
	questions := r.subscribe(`"events": ["on_clarify", "on_clarify_resolved"]`, replies(204))
	approvals := r.subscribe(`"events": ["on_approval", "on_approval_resolved"]`, replies(204))

	q := r.ask(`{"question": "Run it?", "kind": "approval", "detail": "rm -rf build"}`)
	if got := approvals.next(); got.Type != openapi.TypeApproval || got.question().Detail != "rm -rf build" {
		t.Errorf("got %s", got.body)
	}
	r.answer(q, `{"choices": ["Deny"], "text": "not that folder"}`).want(200)
	if got := approvals.next(); got.Type != openapi.TypeApprovalResolved || got.question().Answer.Choices[0] != openapi.Deny {
		t.Errorf("got %s", got.body)
	}
	if leaked := questions.deliveries(""); len(leaked) != 0 {
		t.Errorf("a subscriber to questions got %v", leaked)
	}
}

func TestSilenceExpiresAQuestionAndAnswersNothing(t *testing.T) {
	r := newRig(t)
	forever := r.ask(`{"question": "Which?", "timeout_seconds": 0}`)
	q := r.ask(`{"question": "Run it?", "kind": "approval", "timeout_seconds": 1, "lease_seconds": 600}`)

	if got := get[openapi.Question](r, "/v1/questions/"+q.ID+"?wait=60"); got.Status != openapi.QuestionExpired || got.Answer != nil {
		t.Errorf("got %+v", got)
	}
	r.answer(q, `{"choices": ["Allow"]}`).refused(409, "expired", "ask again")
	if events := r.events(openapi.TypeApprovalResolved); len(events) != 1 || forever.ExpiresAt != nil {
		t.Errorf("%d resolved events, and the other question expires at %v", len(events), forever.ExpiresAt)
	}
}

func TestACancelledQuestionSaysWhy(t *testing.T) {
	r := newRig(t)
	for body, reason := range map[string]string{"": "dismissed", `{"reason": "interrupted"}`: "interrupted"} {
		q := r.ask(whichDatabase)
		if got := as[openapi.Question](r.call("POST /v1/questions/"+q.ID+"/cancel", body).want(200)); got.CancelReason != reason {
			t.Errorf("reason = %q, want %q", got.CancelReason, reason)
		}
		r.answer(q, `{"text": "late"}`).refused(409, "cancelled", reason)
	}
}

func TestStoppingEndsAWaitWithTheQuestionPending(t *testing.T) {
	r := newRig(t)
	q := r.ask(whichDatabase)
	waited := make(chan reply)
	go func() { waited <- r.call("GET /v1/questions/"+q.ID+"?wait=60", "") }()
	get[openapi.Question](r, "/v1/questions/"+q.ID+"?wait=2") // By now the other waits too.
	r.stop()
	if got := as[openapi.Question](receive(t, waited).want(200)); got.Status != openapi.QuestionPending {
		t.Errorf("status = %s", got.Status)
	}
}

func TestSearchFindsWhatAPersonRemembers(t *testing.T) {
	r := newRig(t)
	long := strings.Repeat("x", 60_000)
	r.answer(r.ask(`{"question": "one", "kind": "approval", "detail": "git push --force", "agent": "claude"}`), `{"choices": ["Deny"]}`).want(200)
	r.answer(r.ask(`{"question": "two", "kind": "approval", "detail": "git status"}`), `{"choices": ["Allow"]}`).want(200)
	r.ask(`{"question": "three", "kind": "approval", "detail": "` + long + `"}`)
	r.ask(`{"question": "four", "choices": ["Postgres", "SQLite"]}`)

	for search, want := range map[string]string{
		"git": "two,one", "force  GIT": "one", "git sqlite": "", "Claude Code": "one", "admin": "two,one", "Deny": "one", "Allow": "two", "sqlite": "four",
		long: "three", long + "x": "", strings.Repeat("x ", 30_000): "three",
	} {
		var got []string
		for cursor := new(""); cursor != nil; {
			page := get[openapi.QuestionList](r, "/v1/questions?limit=1&order=newest&search="+url.QueryEscape(search)+"&cursor="+*cursor)
			for _, q := range page.Items {
				got = append(got, q.Question)
			}
			cursor = page.NextCursor
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%.40q finds %q, want %s", search, got, want)
		}
	}
}

func TestQuestionsAreListedByFilterAndPage(t *testing.T) {
	r := newRig(t)
	r.ask(`{"question": "one 100%", "session_id": "s1", "group": "g"}`)
	r.ask(`{"question": "two", "session_id": "s1", "group": "g", "ref": "r\u0000"}`)
	r.answer(r.ask(`{"question": "three", "session_id": "s2"}`), `{"text": "ÉCLAIR"}`).want(200)

	for query, want := range map[string]string{
		"": "one 100%,two,three", "order=newest": "three,two,one 100%", "status=pending": "one 100%,two", "session_id=s2": "three",
		"group=g": "one 100%,two", "ref=r%00": "two", "search=" + url.QueryEscape("éclair"): "three", "search=%25": "one 100%", "search=_": "",
	} {
		var got []string
		for cursor := new(""); cursor != nil; {
			page := get[openapi.QuestionList](r, "/v1/questions?limit=1&"+query+"&cursor="+*cursor)
			for _, q := range page.Items {
				got = append(got, q.Question)
			}
			cursor = page.NextCursor
		}
		if strings.Join(got, ",") != want {
			t.Errorf("?%s = %q, want %s", query, got, want)
		}
	}
	r.call("GET /v1/questions?status=open", "").invalid("status", "pending")
	r.call("GET /v1/questions?cursor=nonsense", "").invalid("cursor", "next_cursor")
	r.call("GET /v1/questions?limit=many", "").invalid("limit", "form")
	r.call("GET /v1/questions/qst_none", "").refused(404, "not_found", "qst_none")
}

func TestTenThousandPendingQuestionsIsTheLimit(t *testing.T) {
	r := newRig(t)
	first, client := r.ask(whichDatabase), r.Client(r.AgentToken())
	inParallel(t, 9999, func(int) error {
		_, err := client.AskWithResponse(t.Context(), nil, openapi.NewQuestion{Question: "q"})
		return err
	})
	r.call("POST /v1/questions", whichDatabase).refused(429, "too_many_questions", "10000")
	r.answer(first, `{"text": "room"}`).want(200)
	r.ask(whichDatabase)
}

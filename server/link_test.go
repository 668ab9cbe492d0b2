package server_test

import (
	"bytes"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

// byLink sends a request to an answer link, with no token.
func (r *rig) byLink(method, link, body string) reply {
	r.t.Helper()
	return r.call(method+" "+must(url.Parse(link)).RequestURI(), body, "Authorization", "")
}

func TestALinkAnswersItsQuestionAndItsGroupAlone(t *testing.T) {
	r := newRig(t, func(r *rig) { r.config.PublicURL, r.config.AllowNetworks = "https://hooks.example.com/", loopback })
	rec := r.subscribe(`"name": "phone", "can_answer": true, "events": ["on_clarify"]`, replies(204))
	q := r.ask(`{"question": "first", "group": "g", "session_id": "s"}`)
	link := rec.next().AnswerURL
	if !strings.HasPrefix(link, "https://hooks.example.com/answer/") {
		t.Fatalf("answer_url = %q", link)
	}
	sibling := r.ask(`{"question": "second", "group": "g", "session_id": "s"}`)
	for _, other := range []string{
		`{"question": "another group", "group": "h", "session_id": "s"}`,
		`{"question": "another session", "group": "g"}`,
		`{"question": "another agent", "group": "g", "session_id": "s", "agent": "codex"}`,
		`{"question": "another host", "group": "g", "session_id": "s", "host": "b"}`,
		`{"question": "an approval", "group": "g", "session_id": "s", "kind": "approval"}`,
	} {
		r.byLink("POST", link+"?question="+r.ask(other).ID, `{"choices": ["Allow"]}`).refused(404, "not_found", "question")
	}
	r.restart()

	r.byLink("GET", link, "").want(200)
	if got := as[openapi.QuestionList](r.byLink("GET", link+"/questions", "").want(200)).Items; len(got) != 2 || got[0].Status != openapi.QuestionPending || got[1].ID != sibling.ID {
		t.Errorf("the link lists %+v", got)
	}
	r.byLink("POST", link+"?question="+sibling.ID, `{"text": "b"}`).want(200)
	for range 2 { // People tap twice.
		got := as[openapi.Question](r.byLink("POST", link, `{"text": "a"}`).want(200))
		if want := (openapi.Answerer{Kind: openapi.ByEndpoint, ID: rec.ID, Name: "phone"}); got.ID != q.ID || got.Answer.By != want {
			t.Errorf("got %+v", got)
		}
	}
	later := r.ask(`{"question": "the group's name again", "group": "g", "session_id": "s"}`)
	r.byLink("POST", link+"?question="+later.ID, `{"text": "c"}`).refused(404, "not_found", "question")
	for _, path := range []string{"/v1/events", "/v1/questions", "/v1/deliveries", "/metrics"} {
		if bytes.Contains(r.call("GET "+path, "").want(200).body, []byte(link[strings.LastIndex(link, "/"):])) {
			t.Errorf("%s shows the link", path)
		}
	}
}

func TestALinkShowsNoOtherProjectAndNoEarlierAnswer(t *testing.T) {
	r := newRig(t)
	earlier := r.ask(`{"question": "earlier", "group": "setup", "cwd": "/p/blog"}`)
	r.answer(earlier, `{"text": "a secret"}`).want(200)
	foreign := r.ask(`{"question": "foreign", "group": "setup", "cwd": "/p/payroll"}`)
	sibling := r.ask(`{"question": "sibling", "group": "setup", "cwd": "/p/blog"}`)
	rec := r.subscribe(`"can_answer": true, "events": ["on_clarify"]`, replies(204))
	own := r.ask(`{"question": "own", "group": "setup", "cwd": "/p/blog"}`)
	link := rec.next().AnswerURL

	if got := as[openapi.QuestionList](r.byLink("GET", link+"/questions", "").want(200)).Items; len(got) != 2 || got[0].ID != sibling.ID || got[1].ID != own.ID {
		t.Errorf("the link lists %+v", got)
	}
	for _, q := range []openapi.Question{earlier, foreign} {
		r.byLink("POST", link+"?question="+q.ID, `{"text": "x"}`).refused(404, "not_found", "question")
	}
	r.byLink("POST", link+"?question="+sibling.ID, `{"text": "x"}`).want(200)
}

func TestALinkNeedsItsEndpointsPermission(t *testing.T) {
	r := newRig(t)
	answerer, approver := r.subscribe(`"can_answer": true`, replies(204)), r.subscribe(`"can_approve": true`, replies(204))
	r.ask(`{"question": "Run it?", "kind": "approval"}`)
	link := approver.next().AnswerURL
	if got := answerer.next().AnswerURL; got != "" || !strings.HasPrefix(link, r.URL()+"/answer/") {
		t.Fatalf("can_answer got %q, and can_approve got %q", got, link)
	}

	const allow = `{"choices": ["Allow"]}`
	r.byLink("POST", link[:len(link)-4]+"AAAA", allow).refused(404, "not_found", "link")
	for _, change := range []string{`{"can_approve": false}`, `{"can_approve": true, "enabled": false}`} {
		r.call("PATCH "+approver.path, change).want(200)
		r.byLink("POST", link, allow).refused(404, "not_found", "link")
	}
	r.call("PATCH "+approver.path, `{"enabled": true}`).want(200)
	r.byLink("POST", link, allow).want(200)
}

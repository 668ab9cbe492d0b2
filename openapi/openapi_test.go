package openapi_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/askhook/askhook/openapi"
)

// Ask a question and wait for its answer.
func ExampleConnect() {
	client, err := openapi.Connect("http://127.0.0.1:7463", os.Getenv("ASKHOOK_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	asked, err := client.AskWithResponse(ctx, nil, openapi.NewQuestion{Question: "Which database?", Choices: []byte(`["Postgres", "SQLite"]`)})
	if err != nil {
		log.Fatal(err)
	}
	question := asked.JSON201
	for question.Status == openapi.QuestionPending {
		polled, err := client.GetQuestionWithResponse(ctx, question.ID, &openapi.GetQuestionParams{Wait: 60})
		if err != nil {
			log.Fatal(err)
		}
		question = polled.JSON200
	}
	fmt.Println(question.Status, question.Answer)
}

func ExampleVisible() {
	fmt.Println(openapi.Visible("cat \u202Etxt.hs\x1b[2K 한국어"))
	// Output: cat \u202Etxt.hs\u001B[2K 한국어
}

func TestAnyReplyButOurSuccessIsAProblem(t *testing.T) {
	for _, c := range []struct {
		status                  int
		contentType, body, code string
	}{
		{409, "application/problem+json", `{"code": "expired", "detail": "Ask again."}`, "expired"},
		{502, "text/html", "<h1>Bad Gateway</h1>", "unexpected_reply"},
		{200, "text/html", "<h1>Sign in to the proxy</h1>", "unexpected_reply"},
		{204, "", "", "unexpected_reply"},
	} {
		far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery != "limit=0&ref=r" || r.Header.Get("Authorization") != "Bearer t" {
				t.Errorf("got %s with %v", r.URL, r.Header)
			}
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		defer far.Close()
		client, err := openapi.Connect(far.URL, "t")
		if err == nil {
			_, err = client.ListQuestionsWithResponse(t.Context(), &openapi.ListQuestionsParams{Ref: "r"})
		}
		if p, ok := errors.AsType[*openapi.Problem](err); !ok || p.Code != c.code || p.Status != c.status {
			t.Errorf("a %d gives %#v, want %s", c.status, err, c.code)
		}
	}
}

package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A reasoner is a model's server that refuses a tool call which comes back
// without the reasoning that it was sent with, as its vendor documents.
type reasoner struct {
	deltas  []string // its reply to the first prompt
	needs   string   // the JSON that must come back
	refusal string
}

const searchCall = `"id": "call_1", "type": "function", "function": {"name": "search", "arguments": "{}"}`

var reasoners = map[string]reasoner{
	"Gemini": {
		[]string{`{"tool_calls": [{` + searchCall + `, "extra_content": {"google": {"thought_signature": "c2ln"}}}]}`},
		`"arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}`,
		`[{"error": {"code": 400, "message": "Function call is missing a thought_signature in functionCall parts.", "status": "INVALID_ARGUMENT"}}]`,
	},
	"DeepSeek": {
		[]string{`{"content": null, "reasoning_content": "Look "}`, `{"reasoning_content": "first."}`, `{"reasoning_content": null, "tool_calls": [{"index": 0, ` + searchCall + `}]}`},
		`"reasoning_content":"Look first."`,
		`{"error": {"message": "The reasoning_content in the thinking mode must be passed back to the API.", "type": "invalid_request_error"}}`,
	},
	"OpenRouter": {
		[]string{
			`{"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "Look ", "signature": null}]}`,
			`{"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "first."}, {"type": "reasoning.text", "index": 0, "signature": "c2ln"}]}`,
			`{"reasoning_details": [{"type": "reasoning.encrypted", "index": 0, "data": "ZW5j"}], "tool_calls": [{"index": 0, ` + searchCall + `}]}`,
		},
		`"reasoning_details":[{"index":0,"signature":"c2ln","text":"Look first.","type":"reasoning.text"},{"data":"ZW5j","index":0,"type":"reasoning.encrypted"}]`,
		`{"error": {"message": "Provider returned error", "metadata": {"raw": "Function call is missing a thought_signature"}}}`,
	},
}

func (r reasoner) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	deltas := r.deltas
	if strings.Contains(string(body), "call_1") {
		if !strings.Contains(string(body), r.needs) {
			http.Error(w, r.refusal, http.StatusBadRequest)
			return
		}
		deltas = []string{`{"content": "Done."}`}
	}
	for _, delta := range deltas {
		fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s}]}\n\n", delta)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func serve(t *testing.T, model http.Handler) string {
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	return server.URL
}

// oneTurn runs a turn in an agent of its own, and returns the text that it showed.
func oneTurn(t *testing.T, url, sessions, resume string) (shown string, err error) {
	t.Helper()
	a, err := New(Config{Model: Model{BaseURL: url, Name: "m"}, Workspace: t.TempDir(), Sessions: sessions})
	if err != nil {
		t.Fatal(err)
	}
	session, err := a.Start(t.Context(), Options{Resume: resume, OnText: func(text string) { shown += text }})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close(t.Context())
	_, err = session.Run(t.Context(), "Go.")
	return shown, err
}

func TestReasoningGoesBackToItsServerAndToNoOther(t *testing.T) {
	for name, model := range reasoners {
		t.Run(name, func(t *testing.T) {
			url, sessions := serve(t, model), t.TempDir()
			for _, resume := range []string{"", "last"} {
				if shown, err := oneTurn(t, url, sessions, resume); err != nil || shown != "Done.\n" {
					t.Fatalf("with resume %q: %q, %v", resume, shown, err)
				}
			}
			strict := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				if body, _ := io.ReadAll(req.Body); strings.Contains(string(body), `"reasoning`) || strings.Contains(string(body), "extra_content") {
					t.Errorf("another server got %s", body)
				}
				fmt.Fprint(w, "data: [DONE]\n\n")
			}))
			if _, err := oneTurn(t, strict, sessions, "last"); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestATranscriptWithNoReasoningOpensWhole(t *testing.T) {
	const stored = `{"time":"2026-12-01T10:00:00Z","role":"user","content":"Find it."}
{"time":"2026-12-01T10:00:01Z","role":"assistant","content":"","tool_calls":[{"id":"call_1","name":"search","arguments":"{}"}]}
{"time":"2026-12-01T10:00:02Z","role":"tool","content":"main.go","tool_call_id":"call_1"}
{"time":"2026-12-01T10:00:03Z","role":"assistant","content":"Found."}
`
	const sent = `[{"role":"user","content":"Find it."},` +
		`{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"search","arguments":"{}"}}]},` +
		`{"role":"tool","content":"main.go","tool_call_id":"call_1"},{"role":"assistant","content":"Found."},{"role":"user","content":"Go."}]`
	sessions := t.TempDir()
	if err := os.WriteFile(filepath.Join(sessions, "ses_1.chat.jsonl"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var request struct{ Messages []json.RawMessage }
		_ = json.NewDecoder(req.Body).Decode(&request)
		if got, _ := json.Marshal(request.Messages[1:]); string(got) != sent {
			t.Errorf("the model got %s", got)
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}))
	if _, err := oneTurn(t, url, sessions, "last"); err != nil {
		t.Fatal(err)
	}
	for name, model := range reasoners {
		if _, err := oneTurn(t, serve(t, model), sessions, "last"); err == nil || !strings.Contains(err.Error(), "without this model's reasoning") {
			t.Errorf("%s: the advice is %v", name, err)
		}
	}
}

// Package script is an OpenAI-compatible chat server on loopback that gives
// scripted replies. It fails the test on a request whose roles do not alternate.
package script

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"
)

// A Model gives its replies in order, one for each request.
type Model struct {
	// URL is the value for model.base_url.
	URL string

	t        testing.TB
	mu       sync.Mutex
	replies  []http.HandlerFunc
	requests []Request
}

// A Request is what the agent sent.
type Request struct {
	openai.ChatCompletionRequest
	Authorization string
}

// Last returns the content of the request's last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// NewModel starts a server that ends with the test. A request beyond the script
// fails the test.
func NewModel(t testing.TB, replies ...http.HandlerFunc) *Model {
	m := &Model{t: t, replies: replies}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL + "/v1"
	return m
}

// Settings returns the lines of config.yaml that name this model, and that keep
// a service hosted by chat off the default port.
func (m *Model) Settings() string {
	return fmt.Sprintf("listen: 127.0.0.1:0\nmodel: {base_url: %q, name: scripted}\n", m.URL)
}

// Requests returns what has arrived, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	request := Request{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&request.ChatCompletionRequest); err != nil || r.URL.Path != "/v1/chat/completions" {
		http.Error(w, "404 page not found", http.StatusNotFound)
		return
	}
	if err := checkRoles(request.Messages); err != nil {
		m.t.Errorf("the model got a malformed conversation: %v\n%+v", err, request.Messages)
	}
	m.mu.Lock()
	m.requests = append(m.requests, request)
	n := len(m.requests)
	m.mu.Unlock()
	if n > len(m.replies) {
		m.t.Errorf("request %d is beyond the model's script. It ends: %s", n, request.Last())
		http.Error(w, "the script has ended", http.StatusBadRequest)
		return
	}
	m.replies[n-1](w, r)
}

func checkRoles(messages []openai.ChatCompletionMessage) error {
	follows := map[string][]string{"system": {""}, "user": {"system", "assistant"}, "assistant": {"user", "tool"}, "tool": {"assistant", "tool"}}
	last, open := "", map[string]bool{}
	for i, m := range messages {
		switch {
		case !slices.Contains(follows[m.Role], last):
			return fmt.Errorf("message %d: %s follows %s", i, m.Role, last)
		case m.Role == "tool" && !open[m.ToolCallID]:
			return fmt.Errorf("message %d is the result of no call", i)
		case m.Role != "tool" && len(open) > 0:
			return fmt.Errorf("message %d comes before the calls %v have results", i, open)
		case m.Content == "" && len(m.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		}
		delete(open, m.ToolCallID)
		for _, call := range m.ToolCalls {
			if open[call.ID] = true; !json.Valid([]byte(call.Function.Arguments)) {
				return fmt.Errorf("message %d has broken arguments", i)
			}
		}
		last = m.Role
	}
	if last == "assistant" || len(open) > 0 {
		return fmt.Errorf("it is not the model's turn after this %s message", last)
	}
	return nil
}

package agents_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// sendAll replays every captured payload of every agent.
func (r *replay) sendAll() {
	files := rig.Must(filepath.Glob(filepath.Join(rig.Root(), "agent", "bridge", "testdata", "*", "*.json")))(r)
	if len(files) < 90 {
		r.Fatalf("found only %d payloads", len(files))
	}
	for _, file := range files {
		if r.agent = filepath.Base(filepath.Dir(file)); r.agent != "replies" {
			r.send(strings.TrimSuffix(filepath.Base(file), ".json"))
		}
	}
}

// through points the hooks at a stand-in for the service.
func (r *replay) through(token string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	r.Cleanup(server.Close)
	r.home.Env = append(r.home.Env, "ASKHOOK_URL="+server.URL, "ASKHOOK_TOKEN="+token)
}

func TestEveryPayloadIsSilentWithTheServiceStopped(t *testing.T) {
	r := newReplay(t, "")
	r.sendAll()
	r.expectIn(r.log(), "event dropped", "not running")
}

func TestEveryPayloadIsSilentWithBrokenSettings(t *testing.T) {
	r := served(t, "")
	r.home.Write("config.yaml", verifyOn+"retention: soon\n")
	r.sendAll()
	r.expectIn(r.log(), "config.yaml:2")
}

func TestEveryPayloadIsSilentWithAServiceThatKnowsNoRoute(t *testing.T) {
	r := newReplay(t, "")
	r.through("token", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"code": "not_found", "detail": "There is no such route."}`)
	})
	r.sendAll()
	r.expectIn(r.log(), "no such route")
}

// The service gets a second for a request. So an event that makes one request
// of a hung service, and no more, costs about that second.
func TestAHungServiceCostsOneWait(t *testing.T) {
	for _, c := range []struct {
		agent, before, payload string
		requests               int32
	}{
		{"claude", "pre-tool-bash", "post-tool-bash-ok", 0},
		{"codex", "pre-tool-apply-patch", "post-tool-apply-patch", 0},
		{"gemini", "before-tool-shell", "after-tool-shell-ok", 0},
		{"claude", "user-prompt", "session-start", 1},
		{"claude", "pre-tool-ask", "permission-request-ask-multi", 1},
		{"claude", "post-tool-edit", "stop", 1},
		{"claude", "user-prompt", "session-end", 1},
		{"codex", "user-prompt", "pre-tool-request-user-input-async", 1},
		{"gemini", "before-agent", "before-tool-ask-user", 1},
		{"hermes", "pre-llm-call", "pre-verify", 1},
	} {
		t.Run(c.agent+" "+c.payload, func(t *testing.T) {
			t.Parallel()
			r := newReplay(t, c.agent)
			var requests atomic.Int32
			r.through("token", func(_ http.ResponseWriter, req *http.Request) {
				requests.Add(1)
				_, _ = io.Copy(io.Discard, req.Body)
				<-req.Context().Done()
			})
			r.send(c.before)
			started := time.Now()
			r.send(c.payload)
			r.expect("requests", c.requests, requests.Load())
			if took := time.Since(started); took > 9*time.Second { // Other commands wait ten.
				t.Errorf("it took %s", took)
			}
		})
	}
}

func TestAnOlderServiceIsAskedWithoutTheFieldsThatItRefuses(t *testing.T) {
	r := served(t, "claude")
	service := httputil.NewSingleHostReverseProxy(rig.Must(url.Parse(r.service.URL))(t))
	r.through(r.service.AgentToken, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		for _, field := range []string{"host", "lease_seconds"} {
			if req.URL.Path == "/v1/questions" && bytes.Contains(body, []byte(`"`+field+`"`)) {
				w.WriteHeader(http.StatusUnprocessableEntity)
				_ = json.NewEncoder(w).Encode(openapi.Problem{
					Code: "invalid_request", Detail: "Unknown field.", Errors: []openapi.FieldError{{Field: field, Message: "is not a known field"}},
				})
				return
			}
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
		service.ServeHTTP(w, req)
	})
	hook := r.start("permission-request-bash")
	r.service.Answer(r.service.AwaitPending(1)[0].ID, choose(openapi.Allow))
	r.expectAccepted("permission-request-allow", hook)
}

func TestBadInputIsLoggedAndNothingMore(t *testing.T) {
	r := served(t, "claude")
	ask := `{"hook_event_name": "PermissionRequest", "tool_name": "AskUserQuestion", "tool_input": `
	for _, c := range []struct{ input, logged string }{
		{"", "empty"},
		{"\x00\xff garbage", "no JSON object"},
		{`{"hook_event_name": "Stop"`, "no JSON object"},
		{"[]", "no JSON object"},
		{"null", "no hook_event_name"},
		{strings.Repeat("[", 1<<20), "no JSON object"},
		{`{"prompt": "` + strings.Repeat("x", 20<<20) + `"}`, "agent"},
		{ask + `7}`, "no question"},
		{ask + `{"questions": [{"question": " "}]}}`, "blank"},
		{ask + `{"questions": [{"question": "Which?", "options": "a, b"}]}}`, "must be a list"},
		{`{"hook_event_name": "SomethingNew", "cwd": 5}`, ""},
	} {
		before := len(r.log())
		result := r.home.Pipe(c.input, "hook", "claude")
		r.expect("the output", "", result.OK()+result.Stderr)
		r.expectIn(r.log()[before:], c.logged)
	}
	for _, args := range [][]string{{"hook"}, {"hook", "cursor"}, {"hook", "--flag", "claude"}, {"hook", "claude", "more"}} {
		result := r.home.Pipe(r.payload("notification-idle"), args...)
		r.expect("the output", "", result.OK()+result.Stderr)
	}
	r.pending(0)
}

func TestAnInputThatNeverEndsDoesNotHoldTheHook(t *testing.T) {
	r := newReplay(t, "claude")
	input, open, err := os.Pipe()
	rig.Check(t, err)
	defer input.Close()
	defer open.Close()
	cmd := r.home.Command("hook", "claude")
	cmd.Stdin = input
	r.expect("the output", "", r.reply(rig.Start(t, cmd)))
}

func TestAHomeThatCannotBeWrittenIsSilent(t *testing.T) {
	r := newReplay(t, "")
	rig.Check(t, os.WriteFile(r.home.Dir, nil, 0o600))
	r.sendAll()
}

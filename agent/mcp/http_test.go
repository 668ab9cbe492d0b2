package mcp

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

// captured returns the initialize and tools/call that a real client sent.
func captured(t *testing.T, agent string) (initialize, call string) {
	initialize, call, _ = strings.Cut(string(must(os.ReadFile("testdata/"+agent+".jsonl"))(t)), "\n")
	return initialize, call
}

// post returns a reply's session id and body, or nothing if the request fails.
func post(ctx context.Context, url, session, body string) (id, reply string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", ""
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.Header.Get("Mcp-Session-Id"), string(content)
}

func TestAQuestionSaysWhichAgentAsked(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "from-claude")
	for _, want := range []hooks.Origin{
		{Agent: "claude", SessionID: "from-claude", Cwd: "/work/shop"},
		{Agent: "codex", SessionID: "00000000-0000-4000-8000-000000000001", Cwd: "/home/dev/project", Model: "gpt-5.5"},
		{Agent: "gemini", SessionID: "process", Cwd: "/work/shop"},
	} {
		t.Run(want.Agent, func(t *testing.T) {
			r := newServerRig(t)
			requests, send := io.Pipe()
			replies, reply := io.Pipe()
			var serving sync.WaitGroup
			serving.Go(func() { _ = r.server.ServeStdio(t.Context(), requests, reply) })
			defer serving.Wait()
			defer send.Close()

			initialize, call := captured(t, want.Agent)
			must(io.WriteString(send, initialize+"\n"))(t)
			must(replies.Read(make([]byte, 1<<16)))(t)
			go func() { _, _ = io.Copy(io.Discard, replies) }()
			must(io.WriteString(send, call))(t)
			q := r.awaitPending(1)[0]
			if got := (hooks.Origin{Agent: q.Agent, SessionID: q.SessionID, Cwd: q.Cwd, Model: q.Model}); got != want {
				t.Errorf("origin = %+v, want %+v", got, want)
			}
		})
	}
}

func TestAnyNodeTakesAnyRequestAndACancellationEndsOnlyItsOwnCall(t *testing.T) {
	r := newServerRig(t)
	nodes := []string{r.node(t.Context()), r.node(t.Context()), r.node(t.Context())}
	initialize, call := captured(t, "claude")
	const cancel = `{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}`

	// Four clients make a call with the same number, on one node. The last has no session.
	sessions := make([]string, 4)
	for i := range sessions {
		if i < 3 {
			sessions[i], _ = post(t.Context(), nodes[0], "", initialize)
		}
		go post(t.Context(), nodes[1], sessions[i], call)
		r.awaitPending(i + 1)
	}
	post(t.Context(), nodes[1], "", cancel)
	post(t.Context(), nodes[1], sessions[0], cancel)
	post(t.Context(), nodes[2], sessions[1], cancel)
	left := r.awaitPending(2)
	if left[0].SessionID != sessions[2] || left[0].Agent != "claude" || left[1].Agent != "mcp" {
		t.Errorf("left %+v, want the questions of %s and of the client with no session", left, sessions[2])
	}
}

func TestAStoppingNodeLeavesItsQuestionsToAnother(t *testing.T) {
	r := newServerRig(t)
	ctx, stop := context.WithCancel(t.Context())
	first, replied := r.node(ctx), make(chan string)
	_, call := captured(t, "gemini")
	go func() {
		_, reply := post(t.Context(), first, "", call)
		replied <- reply
	}()
	id := r.awaitPending(1)[0].ID
	stop()
	if reply := <-replied; !strings.Contains(reply, `"status":"pending"`) {
		t.Errorf("the stopping node replied %s", reply)
	}
	r.answer(id, openapi.NewAnswer{Text: "SQLite"})
	if got := <-start(t.Context(), r.connect("http"), "clarify_wait", `{"id": "`+id+`"}`); string(got.UserResponse) != `"SQLite"` {
		t.Errorf("the other node gave %+v", got)
	}
}

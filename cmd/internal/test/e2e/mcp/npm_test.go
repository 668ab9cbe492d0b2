//go:build e2e

package mcp_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/e2e/npm"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// The first question is left alone for the real 50 seconds.
func TestTheTypeScriptSDKIsAClient(t *testing.T) {
	for _, kind := range []string{"stdio", "http"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			service := rig.Serve(t)
			target := map[string]string{"stdio": rig.Askhook(t), "http": service.URL + "/mcp"}[kind]
			node := rig.Start(t, service.Program("node", npm.Script(t, "testdata/client.mjs"), kind, target, service.AgentToken))

			first := service.AwaitPending(1)[0]
			if !strings.HasPrefix(first.Agent, "typescript") {
				t.Errorf("the question's agent is %q", first.Agent)
			}
			rig.Eventually(t, "the call to return pending", func() bool { return strings.Contains(node.Stdout(), "pending") || node.Exited() })
			service.Answer(first.ID, openapi.NewAnswer{Choices: []string{"SQLite"}})

			var last openapi.Question
			rig.Eventually(t, "the aborted question to go, and the last to come", func() bool {
				pending := rig.Must(service.Admin.ListQuestionsWithResponse(t.Context(), &openapi.ListQuestionsParams{Status: openapi.QuestionPending}))(t).JSON200.Items
				if len(pending) == 1 {
					last = pending[0]
				}
				return last.MultiSelect
			})
			service.Answer(last.ID, openapi.NewAnswer{Choices: []string{"Auth", "Search"}})

			const want = "clarify clarify_wait\npending progress true\nanswered SQLite\naborted\n[\"Auth\",\"Search\"]\n"
			if got := node.Wait().OK(); got != want {
				t.Errorf("the client printed:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestServerEverythingOverStdio(t *testing.T) {
	home := rig.NewHome(t)
	home.Env = append(home.Env, "OPENAI_API_KEY=our-key")
	home.Write("config.yaml", fmt.Sprintf("mcp_servers: {all: {command: %q, env: {GIVEN: theirs}}}\n", npm.Bin(t, "mcp-server-everything"))+allowing("[all]"))
	home.Serve()
	exercise(t, home)
	if env := text(t, call(t, home, "all", "get-env")); strings.Contains(env, "our-key") || strings.Contains(env, "ASKHOOK") || !strings.Contains(env, "theirs") {
		t.Errorf("the server's environment is %s", env)
	}
}

func TestServerEverythingOverHTTPAcrossItsRestart(t *testing.T) {
	home, port := rig.NewHome(t), rig.FreePort(t)
	home.Write("config.yaml", "mcp_servers: {all: {url: 'http://127.0.0.1:"+port+"/mcp'}}\n"+allowing("[all]"))
	home.Serve()
	for range 2 {
		cmd := home.Program("node", "--import", npm.Script(t, "testdata/loopback.mjs"), npm.Bin(t, "mcp-server-everything"), "streamableHttp")
		cmd.Env = append(cmd.Env, "PORT="+port)
		everything := rig.Start(t, cmd)
		rig.Eventually(t, "server-everything to listen", func() bool {
			connection, err := net.Dial("tcp", "127.0.0.1:"+port)
			return err == nil && connection.Close() == nil
		})
		exercise(t, home)
		everything.Kill()
	}
}

func exercise(t *testing.T, home *rig.Home) {
	t.Helper()
	if got := text(t, call(t, home, "all", "echo", `{"message": "안녕 👋"}`)); got != "Echo: 안녕 👋" {
		t.Errorf("echo = %q", got)
	}
	if got := call(t, home, "all", "get-structured-content", `{"location": "Chicago"}`); !strings.Contains(string(got.StructuredContent), "temperature") {
		t.Errorf("structured content = %+v", got)
	}
	if got := text(t, call(t, home, "all", "get-tiny-image")); !strings.Contains(got, "image") || len(got) > 500 {
		t.Errorf("the text beside an image = %q", got)
	}
	if got := call(t, home, "all", "get-sum", `{"a": "one"}`); got.Ok || !strings.Contains(got.Error, "number") {
		t.Errorf("bad arguments gave %+v", got)
	}
	if got := call(t, home, "all", "trigger-long-running-operation", `{"duration": 60, "steps": 1}`, "--timeout", "1"); !strings.Contains(got.Error, "timed out after 1 s") {
		t.Errorf("a slow tool gave %+v", got)
	}
}

package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func overStdio(t *testing.T, home *rig.Home) *client.Client {
	command := func(context.Context, string, []string, []string) (*exec.Cmd, error) { return home.Command("mcp"), nil }
	return initialized(t, transport.NewStdioWithOptions("askhook", nil, nil, transport.WithCommandFunc(command)))
}

func overHTTP(t *testing.T, service *rig.Service) *client.Client {
	token := transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + service.AgentToken})
	return initialized(t, rig.Must(transport.NewStreamableHTTP(service.URL+"/mcp", token))(t))
}

func initialized(t *testing.T, wire transport.Interface) *client.Client {
	c := client.NewClient(wire, client.WithDiscoverTimeout(rig.WaitTimeout))
	rig.Check(t, c.Start(t.Context()))
	t.Cleanup(func() { c.Close() })
	rig.Must(c.Initialize(t.Context(), mcp.InitializeRequest{}))(t)
	return c
}

// ask does what a model is told to, and returns the answer or else the error.
func ask(ctx context.Context, c *client.Client, question string) string {
	call := mcp.CallToolParams{Name: "clarify", Arguments: map[string]string{"question": question}}
	for {
		result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: call})
		if err != nil {
			return err.Error()
		}
		var got struct {
			ID, Status string
			Answer     string `json:"user_response"`
		}
		if json.Unmarshal(result.RawStructuredContent, &got) != nil {
			return mcp.GetTextFromContent(result.Content[0])
		}
		if got.Status != "pending" {
			return got.Answer
		}
		call = mcp.CallToolParams{Name: "clarify_wait", Arguments: map[string]string{"id": got.ID}}
	}
}

func inBackground(t *testing.T, c *client.Client, question string) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- ask(t.Context(), c, question) }()
	return answer
}

func TestFiftyQuestionsWaitWhileAnotherCallAnswers(t *testing.T) {
	service := rig.Serve(t)
	for name, c := range map[string]*client.Client{"stdio": overStdio(t, service.Home), "http": overHTTP(t, service)} {
		t.Run(name, func(t *testing.T) {
			var waiting sync.WaitGroup
			for i := range 50 {
				waiting.Go(func() {
					if got := ask(t.Context(), c, fmt.Sprint(i)); got != fmt.Sprint("re: ", i) {
						t.Errorf("question %d got %q", i, got)
					}
				})
			}
			fifty := service.AwaitPending(50)

			another := inBackground(t, c, "One more?")
			service.Answer(service.AwaitPending(51)[50].ID, openapi.NewAnswer{Text: "Yes"})
			if got := <-another; got != "Yes" {
				t.Errorf("the other call got %q", got)
			}
			for _, question := range fifty {
				service.Answer(question.ID, openapi.NewAnswer{Text: "re: " + question.Question})
			}
			waiting.Wait()
		})
	}
}

func TestAQuestionOutlivesARestartOfTheService(t *testing.T) {
	service := rig.Serve(t)
	stdio := inBackground(t, overStdio(t, service.Home), "Over stdio?")
	service.AwaitPending(1)
	remote := overHTTP(t, service)
	replied := make(chan *mcp.CallToolResult, 1)
	go func() {
		result, _ := remote.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "clarify", Arguments: map[string]string{"question": "Over HTTP?"}}})
		replied <- result
	}()
	service.AwaitPending(2)
	service.Restart()
	if result := <-replied; result == nil || !strings.Contains(string(result.RawStructuredContent), `"pending"`) {
		t.Errorf("the call over HTTP got %+v, want pending", result)
	}
	service.Answer(service.AwaitPending(2)[0].ID, openapi.NewAnswer{Text: "Yes"})
	if got := <-stdio; got != "Yes" {
		t.Errorf("the call over stdio got %q", got)
	}
}

func TestWithNoServiceTheModelIsToldSoAndALaterOneIsFound(t *testing.T) {
	home := rig.NewHome(t)
	home.Write("config.yaml", "}{ broken settings")
	c := overStdio(t, home)
	if got := ask(t.Context(), c, "Which?"); !strings.Contains(got, "askhook up") || !strings.Contains(got, "Do not guess") {
		t.Errorf("got %q", got)
	}
	home.Write("config.yaml", "")
	service := home.Serve()
	answer := inBackground(t, c, "Which?")
	service.Answer(service.AwaitPending(1)[0].ID, openapi.NewAnswer{Text: "This"})
	if got := <-answer; got != "This" {
		t.Errorf("got %q", got)
	}
}

func TestAShellHookHearsOfAQuestionOverStdio(t *testing.T) {
	service := rig.Serve(t)
	service.Write("config.yaml", fmt.Sprintf("hooks: {on_clarify: [{command: 'tee %s'}]}", service.Path("heard")))
	inBackground(t, overStdio(t, service.Home), "Which database?")
	rig.Eventually(t, "the hook", func() bool {
		heard, _ := os.ReadFile(service.Path("heard"))
		return strings.Contains(string(heard), "Which database?")
	})
}

func TestTheEndpointNeedsTheAgentRole(t *testing.T) {
	service := rig.Serve(t)
	for token, want := range map[string]int{"": http.StatusUnauthorized, service.Token(openapi.RoleResponder): http.StatusForbidden, service.AgentToken: http.StatusOK} {
		request := rig.Must(http.NewRequest(http.MethodPost, service.URL+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)))(t)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
		response, err := http.DefaultClient.Do(request)
		rig.Check(t, err)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("status = %d, want %d", response.StatusCode, want)
		}
	}
}

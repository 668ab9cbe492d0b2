package mcp

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
	askhook "github.com/askhook/askhook/server"
)

// serverRig is our MCP server in front of a real service.
type serverRig struct {
	*testing.T
	server Server
	admin  *openapi.ClientWithResponses
}

func newServerRig(t *testing.T) *serverRig {
	quiet := slog.New(slog.DiscardHandler)
	ctx, stop := context.WithCancel(context.Background())
	service := must(askhook.Open(ctx, askhook.Config{Home: t.TempDir(), Listen: "127.0.0.1:0", Logger: quiet}))(t)
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(ctx, askhook.Agent{}) })
	t.Cleanup(func() { stop(); running.Wait() })
	return &serverRig{T: t, admin: service.Client(service.AdminToken()), server: Server{
		Asker:  &clarify.Asker{Service: service.Client(service.AgentToken()), ServiceTimeout: time.Minute, Logger: quiet},
		Origin: hooks.Origin{SessionID: "process", Cwd: "/work/shop"}, Wait: time.Hour,
	}}
}

func must[V any](value V, err error) func(*testing.T) V {
	return func(t *testing.T) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// node serves HTTP until ctx ends, and returns its URL.
func (r *serverRig) node(ctx context.Context) string {
	node := httptest.NewUnstartedServer(r.server.Handler(ctx))
	node.Config.BaseContext = func(net.Listener) context.Context { return ctx } // as the service's drain does
	node.Start()
	r.Cleanup(func() { node.CloseClientConnections(); node.Close() })
	return node.URL
}

// eachClient runs a test over both transports, in the newest protocol and the one before.
func eachClient(t *testing.T, test func(r *serverRig, connect func() *client.Client)) {
	for _, name := range []string{"stdio", "stdio legacy", "http", "http legacy"} {
		t.Run(name, func(t *testing.T) {
			r := newServerRig(t)
			test(r, func() *client.Client { return r.connect(name) })
		})
	}
}

func (r *serverRig) connect(how string) *client.Client {
	var wire transport.Interface
	if strings.HasPrefix(how, "http") {
		wire = must(transport.NewStreamableHTTP(r.node(r.Context())))(r.T)
	} else {
		requests, send := io.Pipe()
		replies, reply := io.Pipe()
		var serving sync.WaitGroup
		serving.Go(func() { _ = r.server.ServeStdio(context.Background(), requests, reply) })
		r.Cleanup(func() { send.Close(); replies.Close(); serving.Wait() })
		wire = transport.NewIO(replies, send, nil)
	}
	options := []client.ClientOption{client.WithDiscoverTimeout(time.Minute)}
	if strings.HasSuffix(how, "legacy") {
		options = append(options, client.WithProtocolVersion(mcpgo.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	c := client.NewClient(wire, options...)
	must(0, c.Start(r.Context()))(r.T)
	must(c.Initialize(r.Context(), mcpgo.InitializeRequest{Params: mcpgo.InitializeParams{ClientInfo: mcpgo.Implementation{Name: "gemini-cli-mcp-client", Version: "1"}}}))(r.T)
	return c
}

// reply is a tool's result, or the reason that there is none.
type reply struct {
	ID           string          `json:"id"`
	Status       string          `json:"status"`
	Choices      []string        `json:"choices_offered"`
	UserResponse json.RawMessage `json:"user_response"`
	NextStep     string          `json:"next_step"`
	text         string
	failed       bool
}

// start makes a call in the background.
func start(ctx context.Context, c *client.Client, tool, arguments string) <-chan reply {
	done := make(chan reply, 1)
	go func() {
		result, err := c.CallTool(ctx, mcpgo.CallToolRequest{Params: mcpgo.CallToolParams{
			Name: tool, RawArguments: json.RawMessage(arguments), Meta: &mcpgo.Meta{ProgressToken: "beat"},
		}})
		if err != nil {
			done <- reply{text: err.Error(), failed: true}
			return
		}
		got := reply{text: mcpgo.GetTextFromContent(result.Content[0]), failed: result.IsError}
		_ = json.Unmarshal(result.RawStructuredContent, &got)
		done <- got
	}()
	return done
}

func (r *serverRig) awaitPending(n int) (pending []openapi.Question) {
	r.Helper()
	eventually(r.T, "the pending questions", func() bool {
		pending = must(r.admin.ListQuestionsWithResponse(r.Context(), &openapi.ListQuestionsParams{Status: openapi.QuestionPending, Limit: 200}))(r.T).JSON200.Items
		return len(pending) == n
	})
	return pending
}

func (r *serverRig) answer(id string, answer openapi.NewAnswer) {
	r.Helper()
	must(r.admin.AnswerQuestionWithResponse(r.Context(), id, answer))(r.T)
}

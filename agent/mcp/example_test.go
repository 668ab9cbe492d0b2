package mcp_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/mcp"
)

// notifier looks each question up in the team's docs.
type notifier struct{}

func (notifier) ID() string { return "notifier" }

func (notifier) Register(r *hooks.Registrar) error {
	r.OnClarify(func(ctx context.Context, question hooks.Clarify) error {
		found, err := r.CallMCP(ctx, "docs", "search", map[string]string{"query": question.Question}, 0)
		if err != nil {
			return err // denied
		}
		if !found.Ok {
			return fmt.Errorf("search the docs: %s", found.Error)
		}
		fmt.Println(*found.Result)
		return nil
	})
	return nil
}

// A plugin calls a server that its allowlist names.
func Example() {
	docs := server.NewMCPServer("docs", "1")
	docs.AddTool(mcpgo.NewTool("search"), func(_ context.Context, call mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
		return mcpgo.NewToolResultText("3 pages match: " + call.GetString("query", "")), nil
	})
	web := httptest.NewServer(server.NewStreamableHTTPServer(docs))
	defer web.Close()

	pool := mcp.NewPool(mcp.PoolConfig{
		Servers:   func() map[string]mcp.ServerEntry { return map[string]mcp.ServerEntry{"docs": {URL: web.URL}} },
		Allowlist: func(plugin string) ([]string, error) { return map[string][]string{"notifier": {"docs"}}[plugin], nil },
	})
	defer pool.Close()

	registry := hooks.New(hooks.Config{Plugins: []hooks.Plugin{notifier{}}, MCP: pool.CallMCP})
	registry.Observe(context.Background(), hooks.Clarify{Question: "Which database?"})
	registry.Wait(context.Background())
	// Output: 3 pages match: Which database?
}

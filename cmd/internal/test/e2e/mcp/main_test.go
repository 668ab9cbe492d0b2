// Package mcp_test runs the real askhook as an MCP client and as an MCP server.
package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestMain lets the test binary stand in for an MCP server. It creates the
// file that STARTED names.
func TestMain(m *testing.M) {
	if os.Getenv("STARTED") == "" {
		os.Exit(m.Run())
	}
	docs := server.NewMCPServer("docs", "1")
	add := func(name string, readOnly bool, run func(mcp.CallToolRequest) *mcp.CallToolResult) {
		docs.AddTool(mcp.NewTool(name, mcp.WithReadOnlyHintAnnotation(readOnly)),
			func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) { return run(call), nil })
	}
	add("search", true, func(call mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultText("3 pages match: " + call.GetString("query", ""))
	})
	add("pid", false, func(mcp.CallToolRequest) *mcp.CallToolResult { return mcp.NewToolResultText(fmt.Sprint(os.Getpid())) })
	add("fail", true, func(mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultError(strings.Repeat("e", 1<<20))
	})
	if os.WriteFile(os.Getenv("STARTED"), nil, 0o600) != nil || server.ServeStdio(docs) != nil {
		os.Exit(1)
	}
}

// docsServer returns the settings of that server, named docs.
func docsServer(t *testing.T, home *rig.Home, trust string) string {
	return fmt.Sprintf("mcp_servers:\n  docs: {command: %q, env: {STARTED: %q}, trust: %s}\n", rig.Must(os.Executable())(t), home.Path("started"), trust)
}

func allowing(list string) string {
	return "plugins:\n  entries:\n    notifier: {mcp_allowlist: " + list + "}\n"
}

// call runs askhook mcp call as the plugin notifier, and returns the envelope.
func call(t *testing.T, home *rig.Home, args ...string) openapi.MCPResult {
	t.Helper()
	run := home.Run(append([]string{"mcp", "call", "--plugin", "notifier", "--timeout", "80"}, args...)...)
	var result openapi.MCPResult
	if err := json.Unmarshal([]byte(run.Stdout), &result); err != nil || result.Ok != (run.Code == 0) {
		t.Fatalf("exit %d, with %.200s%s", run.Code, run.Stdout, run.Stderr)
	}
	return result
}

func text(t *testing.T, result openapi.MCPResult) string {
	t.Helper()
	if !result.Ok {
		t.Fatalf("the call failed: %s", result.Error)
	}
	return *result.Result
}

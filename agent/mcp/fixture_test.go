package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/openapi"
)

// TestMain lets the test binary stand in for an MCP server's program. Each
// start, and each call with an effect, adds a line to the file in JOURNAL.
func TestMain(m *testing.M) {
	switch os.Getenv("FIXTURE") {
	case "":
		os.Exit(m.Run())
	case "broken":
		note("start")
		fmt.Fprintln(os.Stderr, "bad key "+os.Getenv("KEY"))
		os.Exit(3)
	case "refusing":
		for requests := json.NewDecoder(os.Stdin); ; {
			var request struct{ ID json.RawMessage }
			if requests.Decode(&request) != nil {
				return
			}
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":"sign in first"}}`+"\n", request.ID)
		}
	case "idle":
		time.Sleep(time.Hour)
	default:
		note("start")
		fmt.Println("A banner, which is not JSON.")
		_ = server.ServeStdio(farServer())
	}
}

func note(line string) {
	if file, err := os.OpenFile(os.Getenv("JOURNAL"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		file.Close()
	}
}

func farServer() *server.MCPServer {
	s := server.NewMCPServer("far", "1")
	add := func(name string, readOnly bool, run func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult) {
		s.AddTool(mcpgo.NewTool(name, mcpgo.WithDescription("Does "+name), mcpgo.WithString("text"), mcpgo.WithReadOnlyHintAnnotation(readOnly)),
			func(ctx context.Context, r mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
				return run(ctx, r), nil
			})
	}
	add("echo", true, func(_ context.Context, r mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		return &mcpgo.CallToolResult{
			Content:           []mcpgo.Content{mcpgo.NewTextContent("one"), mcpgo.NewTextContent("two")},
			StructuredContent: r.Params.RawArguments,
		}
	})
	add("show", true, func(_ context.Context, r mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		block := map[string]mcpgo.Content{
			"image":    mcpgo.NewImageContent("AAAA", "image/png"),
			"audio":    mcpgo.NewAudioContent("AAAA", "audio/wav"),
			"link":     mcpgo.NewResourceLink("file:///a.md", "a.md", "Notes", ""),
			"resource": mcpgo.NewEmbeddedResource(mcpgo.TextResourceContents{URI: "file:///a.md", Text: "Hello"}),
			"encoded":  mcpgo.NewEmbeddedResource(mcpgo.BlobResourceContents{URI: "file:///a.md", MIMEType: "text/markdown", Blob: "SGVsbG8="}),
			"binary":   mcpgo.NewEmbeddedResource(mcpgo.BlobResourceContents{URI: "file:///a.zip", MIMEType: "application/zip", Blob: "AAAA"}),
		}[r.GetString("text", "")]
		return &mcpgo.CallToolResult{Content: []mcpgo.Content{block}}
	})
	add("repeat", true, func(_ context.Context, r mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		result := mcpgo.NewToolResultText(strings.Repeat(r.GetString("text", ""), r.GetInt("times", 1)))
		result.IsError = r.GetBool("fail", false)
		return result
	})
	add("write", false, func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		note("write")
		return mcpgo.NewToolResultText("written")
	})
	add("crash", false, func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		note("crash")
		os.Exit(9)
		return nil
	})
	add("hang", true, func(ctx context.Context, _ mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		<-ctx.Done()
		return mcpgo.NewToolResultError("cancelled")
	})
	add("pid", true, func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		return mcpgo.NewToolResultText(fmt.Sprint(os.Getpid()))
	})
	add("env", true, func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		return mcpgo.NewToolResultText(strings.Join(os.Environ(), "\n"))
	})
	add("spawn", false, func(context.Context, mcpgo.CallToolRequest) *mcpgo.CallToolResult {
		helper := exec.Command(os.Args[0])
		helper.Env = []string{"FIXTURE=idle"}
		if err := helper.Start(); err != nil {
			return mcpgo.NewToolResultError(err.Error())
		}
		return mcpgo.NewToolResultText(fmt.Sprint(helper.Process.Pid))
	})
	return s
}

// poolRig is a pool with one server, "far", that the plugin "notifier" may call.
type poolRig struct {
	*testing.T
	pool      *Pool
	entry     ServerEntry
	allowlist []string
	unread    error
	journal   string
}

func newPoolRig(t *testing.T) *poolRig {
	r := &poolRig{T: t, allowlist: []string{"far"}, journal: filepath.Join(t.TempDir(), "journal")}
	r.entry = ServerEntry{Command: os.Args[0], Env: map[string]string{"FIXTURE": "serve", "JOURNAL": r.journal}}
	r.pool = NewPool(PoolConfig{
		Servers: func() map[string]ServerEntry { return map[string]ServerEntry{"far": r.entry} },
		Allowlist: func(plugin string) ([]string, error) {
			if plugin != "notifier" {
				return nil, nil
			}
			return r.allowlist, r.unread
		},
		Logger: slog.New(slog.DiscardHandler),
	})
	t.Cleanup(r.pool.Close)
	return r
}

func (r *poolRig) call(tool, arguments string) openapi.MCPResult {
	r.Helper()
	result, err := r.pool.CallMCP(r.Context(), "notifier", "far", tool, openapi.MCPCall{Arguments: json.RawMessage(arguments), TimeoutSeconds: 120})
	if err != nil {
		r.Errorf("%s was denied: %v", tool, err)
	}
	return result
}

func (r *poolRig) text(tool string) string {
	r.Helper()
	result := r.call(tool, "")
	if !result.Ok {
		r.Fatalf("%s failed: %s", tool, result.Error)
	}
	return *result.Result
}

func (r *poolRig) expectFailure(result openapi.MCPResult, want string) {
	r.Helper()
	if result.Ok || result.Result != nil || !strings.Contains(result.Error, want) {
		r.Errorf("result = %+v, want an error with %q", result, want)
	}
}

func (r *poolRig) expectJournal(want string) {
	r.Helper()
	content, _ := os.ReadFile(r.journal)
	if got := strings.Join(strings.Fields(string(content)), " "); got != want {
		r.Errorf("the server did %q, want %q", got, want)
	}
}

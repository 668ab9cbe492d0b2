package cli

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/mcp"
	"github.com/askhook/askhook/agent/verify"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

func mcpCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Let an MCP client ask you questions, over standard input and output",
		Long: `Serves the MCP tools clarify and clarify_wait. An MCP client starts it; "askhook setup"
registers it with the agents that it knows. The service offers the same tools at /mcp.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serveMCP(cmd.Context(), e) },
	}
	cmd.AddCommand(mcpCallCommand(e))
	return cmd
}

func serveMCP(ctx context.Context, e *env) error {
	_, settings, err := e.load()
	if err != nil {
		e.say("askhook: warning: running without shell hooks: %v", err)
	}
	service, err := e.client(openapi.RoleAgent)
	if err != nil {
		return err
	}
	if isTerminal(e.stdin) {
		e.say("This is an MCP server, waiting for a client on standard input. `askhook setup` connects your agents to it. Ctrl-C quits.")
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	// A client that has gone must not kill us before its questions are withdrawn.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	logger := e.logger(slog.LevelWarn)
	asker := &clarify.Asker{Service: service, Hooks: hooks.New(localHooks(settings, logger)), Logger: logger}
	origin := hooks.Origin{SessionID: "mcp-" + rand.Text(), Platform: verify.Surface()}
	origin.Cwd, _ = os.Getwd()
	origin.Host, _ = os.Hostname()
	server := mcp.Server{Asker: asker, Origin: origin, Version: buildVersion()}
	return server.ServeStdio(ctx, e.stdin, e.stdout)
}

// mcpHandler serves /mcp until ctx ends. Its clients may be anywhere, so no
// local hook runs for their questions.
func mcpHandler(ctx context.Context, service *openapi.ClientWithResponses, logger *slog.Logger) http.Handler {
	server := mcp.Server{Asker: &clarify.Asker{Service: service, Logger: logger}, Version: buildVersion()}
	return server.Handler(ctx)
}

// newMCPPool returns the process's one pool, which follows the settings file.
// While that file is broken, plugins are denied and the model keeps the
// servers that it had.
func newMCPPool(dir home.Dir, logger *slog.Logger) *mcp.Pool {
	var (
		mu    sync.Mutex
		known map[string]mcp.ServerEntry
	)
	servers := func() map[string]mcp.ServerEntry {
		mu.Lock()
		defer mu.Unlock()
		if settings, _, err := config.Load(dir); err == nil {
			known = map[string]mcp.ServerEntry{}
			for name, s := range settings.MCPServers {
				known[name] = mcp.ServerEntry{Command: s.Command, Args: s.Args, Env: s.Env, URL: s.URL, Headers: s.Headers, Untrusted: s.Trust == "untrusted"}
			}
		}
		return known
	}
	allowlist := func(plugin string) ([]string, error) {
		// The fault may hide a change of trust, which the known servers would miss.
		if _, _, err := config.Load(dir); err != nil {
			return nil, err
		}
		return config.MCPAllowlist(dir, plugin)
	}
	return mcp.NewPool(mcp.PoolConfig{Servers: servers, Allowlist: allowlist, Logger: logger})
}

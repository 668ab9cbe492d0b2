package cli

import (
	"context"
	"log/slog"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/server"
)

// runService joins the agent side to an open service, and serves until ctx ends.
func runService(ctx context.Context, service *server.Server, home config.Home, settings config.Settings, logger *slog.Logger) error {
	pool := newMCPPool(home, logger)
	defer pool.Close()
	side := server.Agent{CallMCP: pool.CallMCP, MCP: mcpHandler(ctx, service.Client(service.AgentToken()), logger)}

	// The gateway.

	return service.Run(ctx, side)
}

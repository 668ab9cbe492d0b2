package cli

import (
	"context"
	"log/slog"
	"time"

	"github.com/askhook/askhook/agent"
	"github.com/askhook/askhook/agent/mcp"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/server"
)

// lastEventsGrace is how long a closing agent waits for the hooks of its last events.
const lastEventsGrace = 2 * time.Second

// runService joins the agent side to an open service, and serves until ctx ends.
func runService(ctx context.Context, service *server.Server, dir home.Dir, settings config.Settings, logger *slog.Logger) error {
	pool := newMCPPool(dir, logger)
	defer pool.Close()
	return runServiceWith(ctx, pool, service, dir, settings, logger)
}

// runServiceWith is runService for a process that has its one pool already.
func runServiceWith(ctx context.Context, pool *mcp.Pool, service *server.Server, dir home.Dir, settings config.Settings, logger *slog.Logger) error {
	side := server.Agent{CallMCP: pool.CallMCP, MCP: mcpHandler(ctx, service.Client(service.AgentToken()), logger)}
	if settings.Gateway.Workspace == "" {
		return service.Run(ctx, side)
	}
	gateway, err := openGateway(pool, service, dir, settings, logger)
	if err != nil {
		logger.Error("the gateway is off: check gateway.workspace", "error", err)
		return service.Run(ctx, side)
	}
	side.Gateway = gateway

	// The service outlasts the gateway, whose turns have questions to withdraw.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	closeGateway := func() {
		defer stopServing()
		grace, cancel := context.WithTimeout(serving, lastEventsGrace)
		defer cancel()
		gateway.Close(grace)
	}
	stillOpen := context.AfterFunc(ctx, closeGateway)
	err = service.Run(serving, side)
	if stillOpen() {
		closeGateway()
	}
	return err
}

func openGateway(pool *mcp.Pool, service *server.Server, dir home.Dir, settings config.Settings, logger *slog.Logger) (*agent.Gateway, error) {
	builtIn, err := agent.New(agentConfig(dir, settings, settings.Gateway.Workspace, service.Client(service.AgentToken()), pool, logger))
	if err != nil {
		return nil, err
	}
	return agent.NewGateway(builtIn, agent.GatewayConfig{
		Responder: service.Client(service.AdminToken()), RejectBusy: settings.Gateway.BusyPolicy == "reject",
	})
}

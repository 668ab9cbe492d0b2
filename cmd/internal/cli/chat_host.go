package cli

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/askhook/askhook/agent/mcp"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server"
)

const (
	hostStartLimit = 5 * time.Second
	// hostFlushLimit is how long chat puts off its exit for a slow receiver.
	hostFlushLimit = 3 * time.Second
)

// A serviceHost runs the service inside chat when no other process does.
type serviceHost struct {
	dir      home.Dir
	settings config.Settings
	pool     *mcp.Pool
	logger   *slog.Logger

	failed bool
	stop   func() // set while it hosts
}

// ensure starts hosting unless a service is there. It is cheap enough to call
// before each turn, which matters when that service was another chat's.
func (h *serviceHost) ensure(ctx context.Context) {
	if h.stop != nil || h.failed {
		return
	}
	if access, err := h.dir.Access(openapi.RoleAgent, ""); err == nil && !access.Local || home.Getenv("URL") != "" || home.Getenv("TOKEN") != "" {
		return // The user has named a service.
	}
	if address, _ := runningService(ctx, h.dir); address != "" {
		return
	}
	service, err := h.open(ctx)
	if errors.Is(err, server.ErrInUse) { // Another process is just starting one.
		h.awaitService(ctx)
		return
	}
	if h.failed = err != nil; h.failed {
		h.logger.Warn("no service could be started, so there are no webhooks", "error", err)
		return
	}
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	stopped, started := make(chan struct{}), time.Now()
	go func() {
		defer close(stopped)
		if err := runServiceWith(serving, h.pool, service, h.dir, h.settings, h.logger); err != nil {
			h.logger.Warn("the service stopped", "error", err)
		}
	}()
	h.stop = func() {
		awaitFirstAttempts(serving, service.Client(service.AdminToken()), started)
		stopServing()
		<-stopped
	}
	h.awaitService(ctx)
}

// open falls back to any free port, since others find it by service.json.
func (h *serviceHost) open(ctx context.Context) (*server.Server, error) {
	service, err := openService(ctx, h.dir, h.settings, h.logger)
	if err == nil || errors.Is(err, server.ErrInUse) {
		return service, err
	}
	settings := h.settings
	settings.Listen = "127.0.0.1:0"
	return openService(ctx, h.dir, settings, h.logger)
}

func (h *serviceHost) awaitService(ctx context.Context) {
	waitUntil(ctx, hostStartLimit, func(ctx context.Context) bool {
		address, _ := runningService(ctx, h.dir)
		return address != ""
	})
}

func (h *serviceHost) close() {
	if h.stop != nil {
		h.stop()
	}
}

// awaitFirstAttempts lets the session's last webhooks go out. Whatever is left
// is stored, and goes when a service next runs.
func awaitFirstAttempts(ctx context.Context, admin *openapi.ClientWithResponses, since time.Time) {
	untried := func(d openapi.Delivery) bool { return len(d.Attempts) == 0 && d.CreatedAt.After(since) }
	waitUntil(ctx, hostFlushLimit, func(ctx context.Context) bool {
		reply, err := admin.ListDeliveriesWithResponse(ctx, &openapi.ListDeliveriesParams{Status: openapi.DeliveryPending})
		return err != nil || !slices.ContainsFunc(reply.JSON200.Items, untried)
	})
}

func waitUntil(ctx context.Context, limit time.Duration, done func(context.Context) bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !done(ctx) && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

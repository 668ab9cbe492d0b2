package app

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/server"
)

func TestTheStoreIsTriedAgainUntilItsLockIsFree(t *testing.T) {
	a := New(home.Dir(t.TempDir()), config.Defaults(), slog.New(slog.DiscardHandler))
	defer a.Close()
	open := func(ctx context.Context) (*server.Server, error) { return a.open(ctx, "127.0.0.1:0") }
	stop := func(service *server.Server) {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := service.Run(ended, server.Agent{}); err != nil {
			t.Error(err)
		}
	}
	holder, err := open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := a.openUnlessRunning(t.Context(), 0, open); !errors.Is(err, server.ErrInUse) {
		t.Fatalf("while the lock is held: %v", err)
	}
	service, err := a.openUnlessRunning(t.Context(), time.Minute, func(ctx context.Context) (*server.Server, error) {
		service, err := open(ctx)
		if errors.Is(err, server.ErrInUse) {
			stop(holder)
		}
		return service, err
	})
	if service == nil || err != nil {
		t.Fatalf("once the lock is free: %v, %v", service, err)
	}
	stop(service)
}

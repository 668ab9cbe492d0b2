package link

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowStartDelaysOneListingOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(Target{Name: "slow"}, slog.New(slog.DiscardHandler))
		l.current = &connection{started: time.Now(), ready: make(chan struct{})}
		for _, want := range []time.Duration{slowStart, 0} {
			ctx, cancel := context.WithTimeout(t.Context(), slowStart)
			began := time.Now()
			_, err := l.Tools(ctx)
			cancel()
			if waited := time.Since(began); waited != want || err == nil || !strings.Contains(err.Error(), "still connecting") {
				t.Errorf("waited %v for %v, want %v", waited, err, want)
			}
		}
	})
}

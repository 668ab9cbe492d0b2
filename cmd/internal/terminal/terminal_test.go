package terminal

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/webhook"
)

func TestRelativeTimes(t *testing.T) {
	now := time.Now()
	for offset, want := range map[time.Duration]string{0: "now", -59 * time.Second: "59s ago", 90 * time.Second: "in 1m", -47 * time.Hour: "47h ago", -72 * time.Hour: "3d ago"} {
		if got := Relative(new(now.Add(offset)), now); got != want {
			t.Errorf("%s: got %q, want %q", offset, got, want)
		}
	}
}

func TestAWarningReadsAsASentenceAndHidesSecrets(t *testing.T) {
	var got strings.Builder
	logger := slog.New(warnings{streams: Streams{Err: &got}}).With("secret", webhook.NewSecret())
	logger.Info("started")
	logger.Warn("hook failed", "error", errors.New("exit\x1b 1"), "event", "on_clarify")
	if want := "askhook: warning: hook failed (secret [hidden], event on_clarify): exit\\u001B 1\n"; got.String() != want {
		t.Errorf("got %q, want %q", &got, want)
	}
}

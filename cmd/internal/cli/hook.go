package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/agent/bridge"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

func hookCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Handle one event of an outside agent (setup installs this)",
		Long: `Reads one hook payload of claude, codex, gemini or hermes from standard input.

It always exits 0, and prints nothing but a reply for the agent. Whatever goes
wrong is written to logs/hook.log, which "askhook doctor" reads.`,
		ValidArgs:          outsideAgents,
		DisableFlagParsing: true, // A wrong flag must not fail the agent's call.
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") || isTerminal(e.stdin) {
				return cmd.Help()
			}
			dir, err := home.Find()
			if err != nil {
				drain(e.stdin)
				return err
			}
			agent := strings.Join(args[:min(1, len(args))], "")
			if agent == detachedObserver {
				return hooks.RunDetached(e.stdin, e.stdout, hookLogger(dir))
			}
			log := hookLogger(dir).With("agent", agent)
			if err := e.hook(cmd.Context(), dir, agent, log); err != nil {
				log.Error("event not handled", "error", err)
			}
			return nil
		},
	}
}

func (e *env) hook(ctx context.Context, dir home.Dir, agent string, log *slog.Logger) (err error) {
	// A panic exits with 2, which an agent reads as "block". Where another
	// goroutine's cannot be recovered, the process ends by a signal instead.
	debug.SetTraceback("crash")
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // The agent may be gone.
	ctx, stop := untilInterrupted(ctx)
	defer stop()

	settings, _, err := config.Load(dir)
	if err != nil {
		drain(e.stdin)
		return err
	}
	cfg := bridge.Config{Hooks: localHooks(settings, log), Verify: verifySettings(settings), Sessions: dir.Path("sessions")}
	if cfg.Hooks.Service, err = dir.Client(openapi.RoleAgent, "", config.CertFile); err != nil {
		log.Warn("service not found", "error", err)
	}
	if self, err := os.Executable(); err == nil {
		cfg.Self = []string{self, "hook", agent}
	}
	if err := bridge.Handle(ctx, cfg, agent, e.stdin, e.stdout); err != nil {
		return err
	}
	return noteHookEvent(dir, agent)
}

// drain takes in a payload that will not be handled, for a moment at most.
// The agent would report a broken pipe.
func drain(input io.Reader) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(io.Discard, input)
	}()
	select {
	case <-done:
	case <-time.After(time.Second / 2):
	}
}

// Command askhook-tray shows the pending questions in the tray and as
// notifications, and answers them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/companion"
	"github.com/askhook/askhook/openapi"
)

const usage = `Usage: askhook-tray [--url URL]

Shows the pending questions in the tray and as notifications, and answers them.
"askhook up" starts it together with the service.

  --url URL   the service to follow (default: ASKHOOK_URL, your login, or the local one)
`

func main() {
	debug.SetGCPercent(25) // It runs all day and does little, so memory matters more than time.

	flags := flag.NewFlagSet("askhook-tray", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	address := flags.String("url", "", "")
	err := flags.Parse(os.Args[1:])
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case err != nil:
		fmt.Fprintf(os.Stderr, "askhook-tray: %v\n\n%s", err, usage)
		os.Exit(2)
	default:
		if err := run(*address, os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, "askhook-tray:", err)
			os.Exit(1)
		}
	}
}

func run(address string, stderr io.Writer) error {
	home, err := config.FindHome()
	if err != nil {
		return err
	}
	// A bad setting is no reason to leave the person without their questions.
	settings, warnings, err := home.Load()
	if err != nil {
		warnings = append(warnings, err.Error()+". The tray uses its default settings")
	}
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "askhook-tray: warning:", warning)
	}
	client, err := home.Client(openapi.RoleResponder, address)
	if err != nil {
		return err
	}

	if err := home.Make(); err != nil {
		return err
	}
	lock := flock.New(home.Path("tray.lock"))
	if alone, err := lock.TryLock(); err != nil {
		return fmt.Errorf("check for another tray: %w", err)
	} else if !alone {
		fmt.Fprintln(stderr, "askhook-tray: already running. To replace it, choose Quit in its menu first.")
		return nil
	}
	defer lock.Close()

	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	host, _ := os.Hostname()
	return companion.Run(ctx, companion.Config{
		Client:             client,
		Local:              isLocal(home, address),
		ID:                 host + " " + string(home),
		RemindAfter:        settings.Companion.RemindAfter,
		NotifyTurnEndAfter: settings.Companion.NotifyTurnEndAfter,
		Logger:             newLogger(stderr),
	})
}

func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func isLocal(home config.Home, address string) bool {
	access, err := home.Access(openapi.RoleResponder, address)
	if err != nil || access.Local { // The error is that this home's service is stopped.
		return true
	}
	u, err := url.Parse(access.URL)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

func newLogger(stderr io.Writer) *slog.Logger {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(config.Getenv("LOG_LEVEL"))) // A bad name leaves the level alone.
	return slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: level}))
}

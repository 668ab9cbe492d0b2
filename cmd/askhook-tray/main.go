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
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/companion"
)

const usage = `Usage: askhook-tray [--url URL]

Shows the pending questions in the tray and as notifications, and answers them.
"askhook up" starts it together with the service.

  --url URL   the service to follow (default: ASKHOOK_URL, your login, or the local one)
`

// tidyUp is how long a second signal is ignored. Ctrl-C in "askhook up" sends
// two, the terminal's and its own, and the tray must still remove its endpoint.
const tidyUp = 5 * time.Second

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
	dir, err := home.Find()
	if err != nil {
		return err
	}
	// A bad setting is no reason to leave the person without their questions.
	settings, warnings, err := config.Load(dir)
	if err != nil {
		warnings = append(warnings, err.Error()+". The tray uses its default settings")
	}
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "askhook-tray: warning:", warning)
	}
	client, err := connect(dir, address)
	if err != nil {
		return err
	}

	if err := dir.Make(); err != nil {
		return err
	}
	lock := flock.New(dir.Path("tray.lock"))
	if alone, err := lock.TryLock(); err != nil {
		return fmt.Errorf("check for another tray: %w", err)
	} else if !alone {
		fmt.Fprintln(stderr, "askhook-tray: already running. To replace it, choose Quit in its menu first.")
		return nil
	}
	defer lock.Close()

	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(tidyUp, stop) })
	local, id := whereabouts(dir, address)
	return companion.Run(ctx, companion.Config{
		Client:             client,
		Local:              local,
		ID:                 id,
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

func newLogger(stderr io.Writer) *slog.Logger {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(home.Getenv("LOG_LEVEL"))) // A bad name leaves the level alone.
	return slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: level}))
}

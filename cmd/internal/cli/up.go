package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server"
)

func upCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run the service and the tray",
		Long: `Runs the service and the tray until Ctrl-C. If the service runs already, it adds the tray.
With no desktop, it prints a link to the inbox.`,
		Args: arguments(),
	}
	load := addServiceFlags(e, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		dir, settings, err := load()
		if err != nil {
			return err
		}
		if login, err := dir.Login(); err == nil && login.URL != "" {
			e.say("%s Commands with that role go there, until `askhook login --remove`.", describeLogin(login))
		}
		return e.up(ctx, dir, settings)
	}
	return cmd
}

func (e *env) up(ctx context.Context, dir home.Dir, settings config.Settings) error {
	if e.joinService(ctx, dir) {
		return nil
	}
	logger := e.logger(slog.LevelWarn)
	service, err := openService(ctx, dir, settings, logger)
	// Whoever has the store may have started a moment ago, and not be ready.
	for patience := time.Now().Add(3 * time.Second); errors.Is(err, server.ErrInUse) && time.Now().Before(patience); {
		if time.Sleep(100 * time.Millisecond); e.joinService(ctx, dir) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	e.say("askhook is running at %s. Ctrl-C stops it.", service.URL())

	// The service stops last, so that the tray can remove its endpoint and the
	// first question can be withdrawn.
	ctx, stopClients := context.WithCancel(ctx)
	serving, stopService := context.WithCancel(context.WithoutCancel(ctx))
	var clients, all sync.WaitGroup
	clients.Go(func() { e.showQuestions(ctx, service.URL(), service.Client(service.AdminToken())) })
	clients.Go(func() { e.welcome(ctx, dir, service.Client(service.AgentToken())) })
	all.Go(func() {
		defer stopService()
		<-ctx.Done()
		clients.Wait()
	})
	defer all.Wait()
	defer stopClients()
	return runService(serving, service, dir, settings, logger)
}

// joinService shows the questions of a service that runs already, and reports
// whether there was one.
func (e *env) joinService(ctx context.Context, dir home.Dir) bool {
	address, client := runningService(ctx, dir)
	if client != nil {
		e.say("askhook is already running at %s.", address)
		e.showQuestions(ctx, address, client)
	}
	return client != nil
}

// runningService returns this home's service and an admin's client of it, or
// nil if none answers.
func runningService(ctx context.Context, dir home.Dir) (string, *apiClient) {
	service, err := dir.Service()
	if err != nil {
		return "", nil
	}
	client, err := dir.Client(openapi.RoleAdmin, service.URL, config.CertFile)
	if err != nil {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := client.WhoamiWithResponse(ctx); err != nil {
		return "", nil
	}
	return service.URL, client
}

// showQuestions runs the tray until ctx ends. Where there is none, or once it
// has gone, it says where else to answer.
func (e *env) showQuestions(ctx context.Context, address string, client *apiClient) {
	reason := "There is no desktop here, so there is no tray."
	if hasDesktop() {
		err := e.runTray(ctx, address)
		switch {
		case errors.Is(err, exec.ErrNotFound):
			reason = "There is no tray: askhook-tray is neither beside askhook nor on the PATH. Install both programs."
		case err != nil:
			reason = "The tray has stopped (" + err.Error() + ")."
		default:
			reason = "The tray has quit."
		}
	}
	link, err := signInLink(ctx, client, "/")
	switch {
	case ctx.Err() != nil:
	case err != nil:
		e.say("%s", reason)
	default:
		e.say("%s\nAnswer with `askhook questions`, or in the inbox:\n\n  %s\n\nThat link signs in once. `askhook open` makes another.", reason, link)
	}
}

func (e *env) runTray(ctx context.Context, address string) error {
	program, err := findTray()
	if err != nil {
		return err
	}
	tray := exec.CommandContext(ctx, program, "--url", address)
	tray.Env = append(os.Environ(), "ASKHOOK_TOKEN=") // That one is for another service.
	tray.Stdout, tray.Stderr = e.stderr, e.stderr
	tray.Cancel = func() error {
		if err := tray.Process.Signal(syscall.SIGTERM); err != nil { // as on Windows
			return tray.Process.Kill()
		}
		return nil
	}
	tray.WaitDelay = 5 * time.Second
	return tray.Run()
}

// findTray prefers the askhook-tray beside this program, which is of its version.
func findTray() (string, error) {
	const name = "askhook-tray"
	if self, err := os.Executable(); err == nil {
		if self, err = filepath.EvalSymlinks(self); err == nil {
			if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
				return beside, nil
			}
		}
	}
	return exec.LookPath(name)
}

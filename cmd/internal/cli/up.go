package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/app"
	"github.com/askhook/askhook/cmd/internal/program"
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
		ctx, stop := program.UntilInterrupted(cmd.Context())
		defer stop()
		dir, settings, err := load()
		if err != nil {
			return err
		}
		if login, err := dir.Login(); err == nil && login.URL != "" {
			e.Say("%s Commands with that role go there, until `askhook login --remove`.", describeLogin(login))
		}
		a := app.New(dir, settings, e.Logger(slog.LevelWarn))
		defer a.Close()
		return a.Up(ctx, e.Streams)
	}
	return cmd
}

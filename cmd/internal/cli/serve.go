package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/app"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/program"
)

func serveCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service alone",
		Long: `Runs the service until Ctrl-C or SIGTERM, and then finishes the requests in flight.

It logs to standard error. ASKHOOK_LOG_LEVEL is debug, info, warn or error, and
ASKHOOK_LOG_FORMAT=json gives JSON lines.`,
		Example: `  askhook serve
  askhook serve --listen 0.0.0.0:7463 --database postgres://askhook@db/askhook`,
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
		a := app.New(dir, settings, e.Logger(slog.LevelInfo))
		defer a.Close()
		return a.Serve(ctx)
	}
	return cmd
}

// addServiceFlags returns a function that loads the settings with those flags applied.
func addServiceFlags(e *env, cmd *cobra.Command) func() (home.Dir, config.Settings, error) {
	listen := textFlag(cmd, new(string), "listen", "the `address` to listen on; port 0 picks one (default "+config.Defaults().Listen+")")
	database := textFlag(cmd, new(string), "database", "a PostgreSQL `URL` (default: SQLite in ASKHOOK_HOME)")
	return func() (home.Dir, config.Settings, error) {
		dir, settings, err := e.load()
		if *listen != "" {
			settings.Listen = *listen
			if bad := config.CheckListen(*listen); bad != nil {
				err = usageErrorf("--listen %w", bad)
			}
		}
		if *database != "" {
			settings.Database = *database
			if bad := config.CheckDatabase(*database); bad != nil {
				err = usageErrorf("--database %w", bad)
			}
		}
		return dir, settings, err
	}
}

package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/server"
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
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		dir, settings, err := load()
		if err != nil {
			return err
		}
		logger := e.logger(slog.LevelInfo)
		service, err := openService(ctx, dir, settings, logger)
		if err != nil {
			return err
		}
		return runService(ctx, service, dir, settings, logger)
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
			if settings.Listen = *listen; config.CheckListen(*listen) != nil {
				err = usageErrorf("--listen %w", config.CheckListen(*listen))
			}
		}
		if *database != "" {
			if settings.Database = *database; config.CheckDatabase(*database) != nil {
				err = usageErrorf("--database %w", config.CheckDatabase(*database))
			}
		}
		return dir, settings, err
	}
}

// openService opens the store and listens. The caller must then run the
// service, which is what closes it.
func openService(ctx context.Context, dir home.Dir, settings config.Settings, logger *slog.Logger) (*server.Server, error) {
	if err := dir.Make(); err != nil {
		return nil, err
	}
	return server.Open(ctx, server.Config{
		Home:          string(dir),
		Listen:        settings.Listen,
		PublicURL:     settings.PublicURL,
		Database:      settings.Database,
		TLSCert:       settings.TLS.Cert,
		TLSKey:        settings.TLS.Key,
		AdminToken:    home.Getenv("ADMIN_TOKEN"),
		Version:       buildVersion(),
		Retention:     settings.Retention,
		AllowNetworks: settings.Delivery.AllowNetworks,
		Logger:        logger,
	})
}

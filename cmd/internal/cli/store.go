package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/program"
	"github.com/askhook/askhook/server"
)

func backupCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite store to a file, even while the service runs",
		Long: `Writes a consistent copy of the store. It holds the endpoints' secrets, so keep it private.

To restore it, stop the service, delete askhook.db-wal and askhook.db-shm if they are there,
and put the copy in place of askhook.db.`,
		Args: arguments("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := program.UntilInterrupted(cmd.Context())
			defer stop()
			dir, settings, err := e.load()
			if err != nil {
				return err
			}
			if settings.Database != "" {
				return errors.New("the settings name a PostgreSQL database. Back it up with pg_dump")
			}
			if err := server.Backup(ctx, string(dir), args[0]); err != nil {
				return err
			}
			e.Say("Backed up to %s.", args[0])
			return nil
		},
	}
}

func migrateCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "migrate --to URL",
		Short:   "Copy the SQLite store into PostgreSQL",
		Long:    "Copies everything into an empty PostgreSQL database. Stop the service first. The SQLite file stays.",
		Example: "  askhook migrate --to postgres://askhook@db/askhook",
		Args:    arguments(),
	}
	to := cmd.Flags().String("to", "", "the PostgreSQL `URL`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *to == "" {
			return usageErrorf("--to is missing")
		}
		if err := config.CheckDatabase(*to); err != nil {
			return usageErrorf("--to %w", err)
		}
		ctx, stop := program.UntilInterrupted(cmd.Context())
		defer stop()
		dir, err := home.Find()
		if err != nil {
			return err
		}
		if err := server.Migrate(ctx, string(dir), *to); err != nil {
			return err
		}
		e.Say("Copied. Set `database` in %s to that URL, and start the service.", dir.SettingsFile())
		return nil
	}
	return cmd
}

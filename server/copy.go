package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/askhook/askhook/server/internal/store"
)

// Backup copies the SQLite store in home to a new file, even while a service
// is using it. To restore the copy, put it in place of askhook.db.
func Backup(ctx context.Context, home, file string) error {
	return store.Backup(ctx, sqlitePath(home), file)
}

// Migrate copies the SQLite store in home, which no service may be using, to
// an unused PostgreSQL database. It copies all or nothing, and the SQLite
// store stays as it is.
func Migrate(ctx context.Context, home, databaseURL string) (err error) {
	path, log := sqlitePath(home), slog.New(slog.DiscardHandler)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store to migrate (%w): check ASKHOOK_HOME", err)
	}
	source, err := store.OpenSQLite(ctx, path, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := store.OpenPostgres(ctx, databaseURL, log)
	if err != nil {
		return err
	}
	return errors.Join(source.CopyTo(ctx, target), target.Close())
}

package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// Backup copies a SQLite store, as of one moment, to a new file. A service may
// be using the store. The file appears whole or not at all.
func Backup(ctx context.Context, path, to string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: check ASKHOOK_HOME, or use pg_dump for PostgreSQL", path)
	}
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s already exists: name a new file", to)
	}
	db := openFile(path, url.Values{"mode": {"ro"}})
	defer db.Close()
	if err := vacuumInto(ctx, db, to); err != nil {
		return fmt.Errorf("back up %s: %w", path, err)
	}
	return nil
}

// vacuumInto copies a database to a file that only its owner may read.
func vacuumInto(ctx context.Context, db executor, to string) error {
	partial, err := os.CreateTemp(filepath.Dir(to), ".askhook-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write beside %s: %w", to, errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())

	_, err = db.ExecContext(ctx, "VACUUM INTO ?", partial.Name())
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), to)
}

package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"

	"github.com/pressly/goose/v3"
)

// A released migration never changes: add another.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

const versionTable = "askhook_migrations"

// migrate brings a database up to this version's tables. dialectWords replaces the scripts'
// {{placeholders}} with this database's SQL.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, dialectWords *strings.Replacer) error {
	files, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return err
	}
	migrations := make([]*goose.Migration, len(files))
	for i, file := range files {
		up := func(ctx context.Context, tx *sql.Tx) error {
			script, err := migrationFiles.ReadFile("migrations/" + file.Name())
			if err == nil {
				_, err = tx.ExecContext(ctx, dialectWords.Replace(string(script)))
			}
			return err
		}
		migrations[i] = goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: up}, nil)
	}
	provider, err := goose.NewProvider(dialect, db, nil,
		goose.WithGoMigrations(migrations...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// refuseNewer fails if a later askhook has migrated the named database, which
// must have a version table.
func refuseNewer(ctx context.Context, db *sql.DB, name string) error {
	files, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return err
	}
	var version int
	if err := db.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&version); err != nil {
		return fmt.Errorf("read the version of %s: %w", name, err)
	}
	if version > len(files) {
		return fmt.Errorf("%s is from a newer askhook (its format is %d, and this one reads up to %d) and was left untouched: upgrade askhook",
			name, version, len(files))
	}
	return nil
}

package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
)

// postgresExecutor adapts the shared SQL to PostgreSQL. It writes $1 for ?, and replaces the NULs
// and invalid UTF-8 that PostgreSQL refuses in text, so that one odd string cannot fail a batch.
// Documents and event data are bytes, and stay as they are.
type postgresExecutor struct{ executor }

func (n postgresExecutor) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return n.executor.ExecContext(ctx, numberPlaceholders(query), sanitizeText(args)...)
}

func (n postgresExecutor) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return n.executor.QueryContext(ctx, numberPlaceholders(query), sanitizeText(args)...)
}

func numberPlaceholders(query string) string {
	var out strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("$" + strconv.Itoa(n))
		query = after
	}
}

func sanitizeText(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if clean := strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\x1a"), "\x1a"); clean != text {
				args[i] = clean
			}
		}
	}
	return args
}

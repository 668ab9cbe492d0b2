package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
)

// numbered adapts the shared SQL to PostgreSQL. It writes $1 for ?, and mends
// the text that PostgreSQL refuses, so that one odd string cannot fail a batch.
// Documents and event data are bytes, and stay as they are.
type numbered struct{ executor }

func (n numbered) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return n.executor.ExecContext(ctx, number(query), mend(args)...)
}

func (n numbered) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return n.executor.QueryContext(ctx, number(query), mend(args)...)
}

func number(query string) string {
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

func mend(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if mended := strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\x1a"), "\x1a"); mended != text {
				args[i] = mended
			}
		}
	}
	return args
}

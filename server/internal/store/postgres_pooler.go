package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// waitForDisk is part of every write transaction. Whether the server, the role or a pooled session
// has turned synchronous_commit off, the commit waits for the disk. Any other value stands.
var waitForDisk = statement{
	query: "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
}

// errSharedSessions is the refusal of a pooler under which LISTEN, advisory locks and SET reach
// other clients' sessions.
var errSharedSessions = errors.New("it is behind a connection pooler in transaction or statement mode, which passes on no notifications. " +
	"Connect to PostgreSQL directly, or use session mode (in PgBouncer, pool_mode = session)")

// checkOwnSession returns errSharedSessions unless a connection keeps its session between
// transactions. It prepares no statement, which such a pooler would fail in a less clear way.
func checkOwnSession(ctx context.Context, listener *pgx.Conn, config *pgx.ConnConfig) error {
	var pid uint32
	if err := listener.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid); err != nil {
		return err
	}
	if pid == listener.PgConn().PID() { // A pooler makes up the process id that it gives its client.
		return nil
	}

	// An idle client has no session in those modes, so it never gets a notification.
	channel := "askhook_" + strings.ToLower(rand.Text())
	if _, err := listener.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	sending, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	sender, err := pgx.ConnectConfig(sending, config) // With listener.Config(), the two would share their notifications.
	if err == nil {
		defer sender.Close(ctx)
		_, err = sender.Exec(sending, "NOTIFY "+channel)
	}
	if err != nil {
		return fmt.Errorf("its connection pooler gave no second session: %w", err)
	}
	waiting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err = listener.WaitForNotification(waiting)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return errSharedSessions
	}
	return err
}

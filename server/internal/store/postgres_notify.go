package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	notifyChannel = "askhook_revision"
	// pollInterval bounds the delay that a lost notification causes.
	pollInterval = 2 * time.Second
)

// notifyStatements has PostgreSQL tell every node of a new revision on commit.
func notifyStatements(tx *Tx) []statement {
	if tx.revision.counters() == tx.began.counters() {
		return nil
	}
	return []statement{{"SELECT pg_notify(?, ?)", []any{notifyChannel, string(tx.marshal(tx.revision))}}}
}

// listen passes other nodes' revisions to this node's watchers, reconnecting until ctx ends.
func (b *postgresBackend) listen(ctx context.Context, s *Store) {
	for {
		err := b.listenOnce(ctx, s)
		if ctx.Err() != nil {
			return
		}
		if !b.outage.confirm() {
			s.log.Warn("lost PostgreSQL's notifications; reconnecting", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (b *postgresBackend) listenOnce(ctx context.Context, s *Store) error {
	conn, err := pgx.ConnectConfig(ctx, b.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN "+notifyChannel); err != nil {
		return err
	}
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	b.outage.end()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		var revision Revision
		if json.Unmarshal([]byte(notification.Payload), &revision) == nil {
			s.revisions.advance(revision)
		}
	}
}

// poll catches up with whatever the notifications missed, and notices an outage that drops no connection.
func (b *postgresBackend) poll(ctx context.Context, s *Store) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
			bounded, cancel := context.WithTimeout(ctx, connectTimeout)
			err := s.Refresh(bounded)
			cancel()
			if err == nil {
				b.outage.end()
			} else if ctx.Err() == nil {
				b.outage.confirm()
			}
		}
	}
}

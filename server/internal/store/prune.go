package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// pruneChunk bounds how long pruning holds up other writes.
const pruneChunk = 500

// Prune removes history from before cutoff, and whatever has expired. An event
// stays while its question or one of its deliveries is pending.
func (s *Store) Prune(ctx context.Context, cutoff time.Time) error {
	if err := s.pruneEvents(ctx, cutoff); err != nil {
		return fmt.Errorf("prune events: %w", err)
	}
	now := Now()
	for _, old := range []struct {
		table, key, column string
		before             time.Time
	}{
		{"questions", "seq", "settled_at", cutoff},
		{"idempotency_keys", "hash", "expires_at", now},
		{"passes", "hash", "expires_at", now},
		{"endpoint_hours", "hour", "hour", now.Add(-48 * time.Hour)},
	} {
		query := "DELETE FROM " + old.table + " WHERE " + old.key + " IN (SELECT " + old.key + " FROM " + old.table + " WHERE " + old.column + " < ? LIMIT ?)"
		for removed := int64(pruneChunk); removed >= pruneChunk; {
			err := s.Apply(ctx, func(tx *Tx) { removed = tx.exec(query, old.before.UnixMicro(), pruneChunk) })
			if err != nil {
				return fmt.Errorf("prune %s: %w", old.table, err)
			}
		}
	}
	return nil
}

func (s *Store) pruneEvents(ctx context.Context, cutoff time.Time) error {
	const finished = `SELECT e.seq FROM events e WHERE e.seq > ? AND e.seq <= ?
		AND NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.event_seq = e.seq AND d.status = 'pending')
		AND NOT EXISTS (SELECT 1 FROM questions q WHERE q.seq = e.seq AND q.status = 'pending')`
	for after := int64(0); ; {
		last, err := one(ctx, s.read, value[sql.NullInt64],
			"SELECT max(seq) FROM (SELECT seq, created_at FROM events WHERE seq > ? ORDER BY seq LIMIT ?) chunk WHERE created_at < ?",
			after, pruneChunk, cutoff.UnixMicro())
		if err != nil || !last.Valid {
			return err
		}
		err = s.Apply(ctx, func(tx *Tx) {
			tx.exec("DELETE FROM attempts WHERE delivery_seq IN (SELECT seq FROM deliveries WHERE event_seq IN ("+finished+"))", after, last)
			tx.exec("DELETE FROM deliveries WHERE event_seq IN ("+finished+")", after, last)
			tx.exec("DELETE FROM events WHERE seq IN ("+finished+")", after, last)
		})
		if err != nil {
			return err
		}
		after = last.Int64
	}
}

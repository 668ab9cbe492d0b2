package store

import "strings"

// buffers gathers the writes that every event causes, so that a whole batch
// takes only a few statements. They run before any other statement.
type buffers struct {
	events, deliveries, attempts, delivered buffer
}

func newBuffers() buffers {
	return buffers{
		events: buffer{
			head: "INSERT INTO events (seq, id, type, session_id, created_at, data) VALUES ",
			row:  "(?, ?, ?, ?, ?, ?)",
		},
		deliveries: buffer{
			head: "INSERT INTO deliveries (seq, event_seq, endpoint_id, status, priority, due_at, failures, charged) VALUES ",
			row:  "(?, ?, ?, ?, ?, ?, 0, 0)",
		},
		attempts: buffer{
			head: "INSERT INTO attempts (delivery_seq, started_at, duration, status, error, reply) VALUES ",
			row:  "(?, ?, ?, ?, ?, ?)",
			tail: " ON CONFLICT DO NOTHING",
		},
		delivered: buffer{head: "UPDATE deliveries SET status = 'delivered' WHERE seq IN (", row: "?", tail: ")"},
	}
}

// A buffer is one statement with a part that repeats for each row.
type buffer struct {
	head, row, tail string
	args            []any
}

func (b *buffer) add(args ...any) { b.args = append(b.args, args...) }

func (tx *Tx) flush() {
	b := &tx.buffers
	for _, next := range [...]*buffer{&b.events, &b.deliveries, &b.attempts, &b.delivered} {
		tx.drain(next)
	}
}

// drain uses only a few sizes of statement, so that each stays prepared.
func (tx *Tx) drain(b *buffer) {
	width := strings.Count(b.row, "?")
	for rows := 64; len(b.args) > 0; rows /= 2 {
		size := rows * width
		if len(b.args) < size {
			continue
		}
		query := b.head + repeated(b.row, rows) + b.tail
		for ; len(b.args) >= size; b.args = b.args[size:] {
			tx.execNow(query, b.args[:size]...)
		}
	}
}

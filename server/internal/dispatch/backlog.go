package dispatch

import (
	"context"
	"slices"

	"github.com/askhook/askhook/server/internal/store"
)

// keepBacklogsDue finishes what [store.Tx.MakeBacklogDue] leaves undone, until ctx ends. That is
// stored with the endpoint, so a restart does not lose it.
func (d *Dispatcher) keepBacklogsDue(ctx context.Context) {
	for endpoints := range d.endpointChanges(ctx) {
		for _, e := range endpoints.All {
			if !e.BacklogDue.IsZero() {
				d.untilDone(ctx, "bring a backlog forward", func() error { return d.makeBacklogDue(ctx, e) })
			}
		}
	}
}

func (d *Dispatcher) makeBacklogDue(ctx context.Context, e *store.Endpoint) error {
	waiting, err := d.Store.DueAfter(ctx, e.ID, store.Now(), func(store.Job) bool { return true })
	if err == nil {
		err = d.inChunks(ctx, waiting, (*store.Tx).MakeDue)
	}
	if err != nil {
		return err
	}
	return d.Store.Apply(ctx, func(tx *store.Tx) { tx.ClearBacklogDue(e) })
}

// inChunks changes deliveries in one write after another, so that other writes get in between.
func (d *Dispatcher) inChunks(ctx context.Context, seqs []int64, change func(*store.Tx, []int64)) error {
	for chunk := range slices.Chunk(seqs, store.BacklogChunk) {
		if err := d.Store.Apply(ctx, func(tx *store.Tx) { change(tx, chunk) }); err != nil {
			return err
		}
	}
	return nil
}

// untilDone calls work until it succeeds or ctx ends.
func (d *Dispatcher) untilDone(ctx context.Context, doing string, work func() error) {
	for err := work(); err != nil && ctx.Err() == nil; err = work() {
		d.backOff(ctx, doing, err)
	}
}

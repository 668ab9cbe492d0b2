package store

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	maxQueuedWrites = 8192
	maxBatch        = 512
	// smallBatch is the size below which the writer yields to let more writes join. Above it, the
	// commit is a small part of the cost.
	smallBatch = 64
)

// Write runs change in a transaction. A nil error means that its writes are on disk. If change
// returns an error, none of them is. Once change has begun, Write waits for the outcome even if
// ctx ends.
//
// Whatever has queued up shares one transaction, and a database error or a panic fails every
// change in it. A change should refuse before it writes. If it refuses later, the transaction is
// rolled back, the fault is logged, and the other changes run again. So a change may run more than
// once: outside tx it should only assign its results, never add to them.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	w := &write{ctx: ctx, change: change, done: make(chan struct{})}
	if err := s.writer.enqueue(w); err != nil {
		return err
	}
	<-w.done
	return w.err
}

// Apply is [Store.Write] for a change that never refuses.
func (s *Store) Apply(ctx context.Context, change func(*Tx)) error {
	return s.Write(ctx, func(tx *Tx) error {
		change(tx)
		return nil
	})
}

// OnCommit sets the function that is given each transaction's new events and jobs, in commit order
// and before Write returns. It must not block.
func (s *Store) OnCommit(observe func(events []*Event, jobs []Job)) {
	s.writer.observer.Store(&observe)
}

type write struct {
	ctx    context.Context
	change func(*Tx) error
	err    error
	done   chan struct{}
}

// The writer is the one goroutine of a node that writes.
type writer struct {
	store    *Store
	observer atomic.Pointer[func([]*Event, []Job)]
	// endpoints is separate from the store's cache because it holds uncommitted changes.
	endpoints cache[Endpoints]

	mu     sync.RWMutex
	closed bool
	queue  chan *write
}

func newWriter(s *Store) *writer {
	return &writer{store: s, queue: make(chan *write, maxQueuedWrites)}
}

func (w *writer) enqueue(next *write) error {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if w.closed {
		return fmt.Errorf("%w: the service is stopping", ErrUnavailable)
	}
	select {
	case w.queue <- next:
		return nil
	default:
		return ErrBusy
	}
}

func (w *writer) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	close(w.queue)
}

func (w *writer) run() {
	for first := range w.queue {
		for batch := []*write{first}; len(batch) > 0; {
			batch = w.commit(batch)
		}
	}
}

// commit runs batch, and the writes that arrive meanwhile, as one transaction. If a change
// refuses after writing, commit rolls back and returns the other writes, to be run again.
func (w *writer) commit(batch []*write) (again []*write) {
	tx, err := begin(w.store)
	if err != nil {
		// Fail the whole queue, or each write in it would wait out a timeout of its own.
		finish(append(batch, w.waiting(maxQueuedWrites)...), err)
		return nil
	}
	for i := 0; i < len(batch) && tx.err == nil; i++ {
		next := batch[i]
		tx.wrote = false
		next.err = apply(next, tx)
		if next.err != nil && tx.wrote && tx.err == nil {
			tx.rollback()
			w.store.log.Error("rolled back a change that refused after writing; this is a bug in askhook", "error", next.err)
			close(next.done)
			return slices.Delete(batch, i, i+1)
		}
		if i == len(batch)-1 {
			if len(batch) < smallBatch && len(w.queue) == 0 {
				// Let runnable goroutines queue their writes first. With none, this returns at once.
				runtime.Gosched()
			}
			batch = append(batch, w.waiting(maxBatch-len(batch))...)
		}
	}
	err = tx.commit()
	if err == nil {
		tx.shareEndpoints()
		w.store.revisions.advance(tx.revision)
		if observe := w.observer.Load(); observe != nil {
			(*observe)(tx.events, tx.jobs)
		}
	}
	finish(batch, err)
	return nil
}

// finish lets each call of Write return, with txErr if that is set and else its change's result.
func finish(batch []*write, txErr error) {
	for _, w := range batch {
		w.err = cmp.Or(txErr, w.err)
		close(w.done)
	}
}

// waiting takes up to limit writes from the queue without blocking.
func (w *writer) waiting(limit int) []*write {
	taken := make([]*write, min(len(w.queue), limit))
	for i := range taken {
		taken[i] = <-w.queue
	}
	return taken
}

func apply(w *write, tx *Tx) (err error) {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = tx.fail(fmt.Errorf("panic in a write: %v\n%s", fault, debug.Stack()))
		}
	}()
	return w.change(tx)
}

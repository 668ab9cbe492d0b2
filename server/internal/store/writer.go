package store

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const (
	maxQueuedWrites = 8192
	maxBatch        = 512
	// fairBatch is large enough that its commit is a small part of its cost.
	fairBatch = 64
)

// Write runs change in a transaction. A nil error means that it is on disk.
//
// Whatever has queued up shares one commit. So a change that refuses, by
// returning an error of its own, must not have written anything: only a
// database error rolls back, and that fails every change in the transaction.
// Once change has begun, Write waits for the outcome even if ctx ends.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	w := &write{ctx: ctx, change: change, done: make(chan struct{})}
	if err := s.writer.enqueue(w); err != nil {
		return err
	}
	<-w.done
	return w.err
}

// OnCommit has observe told of each transaction's new events and due times,
// in commit order and before Write returns. It must not block.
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
	// endpoints is apart from the store's cache because it sees changes that
	// are not committed yet.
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
		batch, err := w.commit(first)
		for _, done := range batch {
			if err != nil {
				done.err = err
			}
			close(done.done)
		}
	}
}

// commit runs first, and the writes that arrive meanwhile, as one transaction.
func (w *writer) commit(first *write) (batch []*write, err error) {
	batch = append(batch, first)
	tx, err := begin(w.store)
	if err != nil {
		return append(batch, w.waiting(maxQueuedWrites)...), err
	}
	for i := 0; i < len(batch) && tx.err == nil; i++ {
		batch[i].err = apply(batch[i], tx)
		if i == len(batch)-1 {
			if len(batch) < fairBatch && len(w.queue) == 0 {
				// Whoever is ready to run may be about to write. If nobody is, this takes no time.
				runtime.Gosched()
			}
			batch = append(batch, w.waiting(maxBatch-len(batch))...)
		}
	}
	if err := tx.commit(); err != nil {
		w.endpoints.forget()
		return batch, err
	}
	w.store.revisions.advance(tx.revision)
	if observe := w.observer.Load(); observe != nil {
		(*observe)(tx.events, tx.jobs)
	}
	return batch, nil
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

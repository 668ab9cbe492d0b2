package inbox

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/store"
)

const storeRetry = time.Second

// waiters are the calls of Wait, on this node, for one question.
type waiters struct {
	count   int
	settled chan struct{}
}

// Wait returns a question as soon as it is settled. It returns it still pending after the wait, or
// when ctx ends. The question's lease does not run meanwhile.
func (in *Inbox) Wait(ctx context.Context, id string, wait time.Duration) (openapi.Question, error) {
	settled, leave := in.addWaiter(id)
	defer leave()
	q, err := in.Question(context.WithoutCancel(ctx), id)
	if err != nil || q.Status != openapi.QuestionPending || wait <= 0 {
		return q, err
	}

	if q.LeaseSeconds > 0 {
		holder := rand.Text()
		held := in.writeLease(ctx, id, func(tx *store.Tx) { tx.HoldLease(id, holder, wait) })
		if !held {
			wait = min(wait, storeRetry) // Return soon, so that the waiter's next call can hold the lease.
		}
		defer func() {
			if q.Status == openapi.QuestionPending {
				in.writeLease(ctx, id, func(tx *store.Tx) { tx.ReleaseLease(id, holder) })
			}
		}()
	}
	select {
	case <-settled:
		q, err = in.Question(context.WithoutCancel(ctx), id)
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return q, err
}

func (in *Inbox) addWaiter(id string) (settled <-chan struct{}, leave func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	w := in.waiters[id]
	if w == nil {
		w = &waiters{settled: make(chan struct{})}
		in.waiters[id] = w
	}
	w.count++
	return w.settled, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		w.count--
		if w.count == 0 && in.waiters[id] == w {
			delete(in.waiters, id)
		}
	}
}

func (in *Inbox) hasWaiter(id string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.waiters[id] != nil
}

// writeLease writes a change to a lease, even for a waiter that has left, and
// reports whether it could.
func (in *Inbox) writeLease(ctx context.Context, id string, change func(*store.Tx)) bool {
	err := in.store.Apply(context.WithoutCancel(ctx), change)
	if err != nil {
		in.log.Warn("cannot renew a lease", "question", id, "error", err)
	}
	return err == nil
}

func (in *Inbox) wakeWaiters(ctx context.Context) error {
	settled, err := in.store.SettledAfter(ctx, in.settledUpTo)
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, question := range settled {
		if w := in.waiters[question.ID]; w != nil {
			close(w.settled)
			delete(in.waiters, question.ID)
		}
		in.settledUpTo = question.Seq
	}
	return err
}

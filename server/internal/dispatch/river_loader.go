package dispatch

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

const loadTimeout = 5 * time.Second

// A jobLoader batches the workers' reads. River starts many workers at once, and one query loads
// the jobs of them all.
type jobLoader struct {
	store    *store.Postgres
	querying sync.Mutex // held while a batch is loaded

	mu      sync.Mutex
	filling *jobBatch // the batch that workers may still join
}

type jobBatch struct {
	seqs []int64
	done chan struct{}
	jobs []store.Job
	err  error
}

// job loads a delivery's job. It returns store.ErrNotFound if the delivery has ended or has
// another due time.
func (l *jobLoader) job(seq int64, due time.Time) (store.Job, error) {
	batch, first := l.join(seq)
	if first {
		l.run(batch)
	}
	<-batch.done
	if i := slices.IndexFunc(batch.jobs, func(j store.Job) bool { return j.Seq == seq && j.Due.Equal(due) }); i >= 0 {
		return batch.jobs[i], nil
	}
	return store.Job{}, cmp.Or(batch.err, store.ErrNotFound)
}

func (l *jobLoader) join(seq int64) (batch *jobBatch, first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first = l.filling == nil
	if first {
		l.filling = &jobBatch{done: make(chan struct{})}
	}
	l.filling.seqs = append(l.filling.seqs, seq)
	return l.filling, first
}

// run waits for the previous query to end, while more workers join batch, and then loads batch.
func (l *jobLoader) run(batch *jobBatch) {
	defer close(batch.done)
	l.querying.Lock()
	defer l.querying.Unlock()
	runtime.Gosched() // Lets the workers that River started with this one join.
	l.mu.Lock()
	l.filling = nil
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	batch.jobs, batch.err = l.store.Jobs(ctx, batch.seqs)
}

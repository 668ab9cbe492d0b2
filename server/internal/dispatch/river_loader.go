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

// A loader reads with one query the jobs that workers ask for together, as
// those of one fetch from River do.
type jobLoader struct {
	store    *store.Postgres
	querying sync.Mutex // held by the one load that runs

	mu      sync.Mutex
	filling *load // the one that still takes more
}

type load struct {
	seqs []int64
	done chan struct{}
	jobs []store.Job
	err  error
}

// job returns store.ErrNotFound if the job is no longer current.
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

func (l *jobLoader) join(seq int64) (batch *load, first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first = l.filling == nil; first {
		l.filling = &load{done: make(chan struct{})}
	}
	l.filling.seqs = append(l.filling.seqs, seq)
	return l.filling, first
}

// run waits for the load before it, while its own batch fills.
func (l *jobLoader) run(batch *load) {
	defer close(batch.done)
	l.querying.Lock()
	defer l.querying.Unlock()
	runtime.Gosched() // The other workers of this fetch are ready to run.
	l.mu.Lock()
	l.filling = nil
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	batch.jobs, batch.err = l.store.Jobs(ctx, batch.seqs)
}

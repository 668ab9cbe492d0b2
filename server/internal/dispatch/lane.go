package dispatch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

// A lane keeps at most this much of each priority in memory.
const (
	windowJobs  = 512
	windowBytes = 1 << 20
)

// A lane is one endpoint's queue on SQLite. A new job goes straight into memory, with no read of
// the store. Retries, and jobs that do not fit, stay on disk and are paged in when due.
type lane struct {
	endpointID string
	offered    chan struct{}

	mu      sync.Mutex
	windows map[store.Priority]*window
	// held has the seq of each delivery that is in a window or in flight. The value is a job that
	// has replaced the held one meanwhile, to be queued on release, or nil.
	held map[int64]*store.Job
	// While a page is being read, offers wait in deferred. Only when the page is in can enqueue
	// tell whether an offered job repeats or replaces one of its jobs.
	paging   bool
	deferred []store.Job
}

// An outbox is where a lane's jobs are stored.
type outbox interface {
	NextJobs(ctx context.Context, q store.JobQuery, take func(store.Job) bool) error
}

// A window is the part of one priority's queue that is in memory. The rest is on disk.
type window struct {
	jobs   []store.Job
	bytes  int
	pageAt time.Time // when the disk next has a job due; zero if it has none
}

func newLane(endpointID string) *lane {
	l := &lane{endpointID: endpointID, offered: make(chan struct{}, 1), held: map[int64]*store.Job{}}
	l.windows = map[store.Priority]*window{store.PriorityQuestion: {}, store.PriorityFirstTry: {}, store.PriorityRetry: {}}
	for _, w := range l.windows {
		w.noteDue(store.Now()) // Makes the first refill read the disk.
	}
	return l
}

// awaitJob returns nil once the lane has a job in memory.
func (l *lane) awaitJob(ctx context.Context, s outbox) error {
	for {
		if err := l.refill(ctx, s); err != nil {
			return err
		}
		ready, pageAt := l.state()
		if ready {
			return nil
		}
		select {
		case <-l.offered:
		case <-timerAt(pageAt):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// offer tells the lane of a committed job. It never blocks.
func (l *lane) offer(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.enqueue(job)
}

// enqueue puts a job in memory, or notes when to page it in. The caller must hold mu.
func (l *lane) enqueue(job store.Job) {
	if _, held := l.held[job.Seq]; held {
		// A job without its event is a rescheduled one, and replaces the held job. A job
		// with its event is a new one that a page has found first, so it is held already.
		if job.Event == nil {
			l.held[job.Seq] = new(job)
		}
		return
	}
	if l.paging {
		l.deferred = append(l.deferred, job)
		return
	}
	w := l.windows[job.Priority]
	// A job may not overtake those that are due on disk.
	if job.Event != nil && !w.full() && !w.dueOnDisk(job.Due) {
		l.push(w, job)
	} else {
		w.noteDue(job.Due)
	}
	select {
	case l.offered <- struct{}{}:
	default:
	}
}

func (l *lane) push(w *window, job store.Job) {
	w.jobs, w.bytes = append(w.jobs, job), w.bytes+len(job.Event.Data)
	l.held[job.Seq] = nil
}

// pop takes the most urgent job, of which there must be one. It stays held until release.
func (l *lane) pop(order [3]store.Priority) store.Job {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := slices.IndexFunc(order[:], func(p store.Priority) bool { return len(l.windows[p].jobs) > 0 })
	w := l.windows[order[first]]
	job := w.jobs[0]
	w.jobs[0] = store.Job{}
	w.jobs, w.bytes = w.jobs[1:], w.bytes-len(job.Event.Data)
	return job
}

// release forgets a job whose outcome is committed, and queues the job that replaced it, if any.
func (l *lane) release(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	successor := l.held[job.Seq]
	delete(l.held, job.Seq)
	if successor != nil {
		l.enqueue(*successor)
	}
}

// state reports whether a job is in memory, and when the disk next has one due.
func (l *lane) state() (ready bool, pageAt time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var all window
	for _, w := range l.windows {
		ready = ready || len(w.jobs) > 0
		all.noteDue(w.pageAt)
	}
	return ready, all.pageAt
}

func (l *lane) refill(ctx context.Context, s outbox) error {
	return errors.Join(l.page(ctx, s, store.PriorityQuestion), l.page(ctx, s, store.PriorityFirstTry), l.page(ctx, s, store.PriorityRetry))
}

// page fills an empty window with the jobs that are due on disk.
func (l *lane) page(ctx context.Context, s outbox, priority store.Priority) error {
	w, now := l.windows[priority], store.Now()
	l.mu.Lock()
	if len(w.jobs) > 0 || !w.dueOnDisk(now) {
		l.mu.Unlock()
		return nil
	}
	l.paging, w.pageAt = true, time.Time{}
	query := store.JobQuery{EndpointID: l.endpointID, Priority: priority, Except: slices.Collect(maps.Keys(l.held)), Limit: windowJobs + 1}
	l.mu.Unlock()

	err := s.NextJobs(ctx, query, func(job store.Job) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if job.Due.After(now) || w.full() {
			w.noteDue(job.Due)
			return false
		}
		l.push(w, job)
		return true
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		w.noteDue(now)
	}
	l.paging = false
	for _, job := range l.deferred {
		l.enqueue(job)
	}
	l.deferred = nil
	return err
}

func (w *window) full() bool { return len(w.jobs) >= windowJobs || w.bytes >= windowBytes }

// dueOnDisk reports whether the disk has a job that is due by then.
func (w *window) dueOnDisk(by time.Time) bool { return !w.pageAt.IsZero() && !w.pageAt.After(by) }

// noteDue records that the disk has a job due at that time. It ignores the zero time.
func (w *window) noteDue(due time.Time) {
	if !due.IsZero() && !w.dueOnDisk(due) {
		w.pageAt = due
	}
}

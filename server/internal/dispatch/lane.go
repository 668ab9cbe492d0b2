package dispatch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

// A lane keeps at most windowJobs of each class in memory, with at most windowBytes of data. With
// many lanes each gets less, so that one class takes about allWindowsBytes in them all.
const (
	windowJobs      = 512
	windowBytes     = 1 << 20
	allWindowsBytes = 8 << 20
)

// A lane is one endpoint's queue on SQLite. A new job goes straight into memory, with no read of
// the store. Retries, and jobs that do not fit, stay on disk and are paged in when due.
type lane struct {
	endpointID string
	offered    chan struct{}
	laneCount  *atomic.Int64 // this one included

	mu      sync.Mutex
	windows [classCount]window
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

// A window is the part of one class's queue that is in memory. The rest is on disk.
type window struct {
	jobs   []store.Job
	bytes  int
	pageAt time.Time // when the disk next has a job due; zero if it has none
}

func newLane(endpointID string, laneCount *atomic.Int64) *lane {
	l := &lane{endpointID: endpointID, offered: make(chan struct{}, 1), laneCount: laneCount, held: map[int64]*store.Job{}}
	for c := range l.windows {
		l.windows[c].noteDue(longAgo) // Makes the first refill read the disk.
	}
	return l
}

// longAgo has passed, however far the clock is set back.
var longAgo = time.Unix(0, 0)

// offer tells the lane of a committed job. It never blocks.
func (l *lane) offer(job store.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.enqueue(job)
}

// enqueue puts a job in memory, or notes when to page it in. The caller must hold mu.
func (l *lane) enqueue(job store.Job) {
	if job.Urgent() && job.Event == nil {
		l.evict(job.Seq) // It must not wait for the turn of the job that it replaces.
	}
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
	w := &l.windows[classOf(job)]
	// A job may not overtake those that are due on disk.
	if job.Event != nil && !l.full(w) && !w.dueOnDisk(job.Due) {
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
	if job.Large() {
		withoutData := *job.Event
		withoutData.Data = nil
		job.Event = &withoutData
	}
	w.jobs, w.bytes = append(w.jobs, job), w.bytes+len(job.Event.Data)
	l.held[job.Seq] = nil
}

// evict drops a delivery's job if that is waiting in a window. The caller must hold mu.
func (l *lane) evict(seq int64) {
	for c := range l.windows {
		w := &l.windows[c]
		if i := slices.IndexFunc(w.jobs, func(j store.Job) bool { return j.Seq == seq }); i >= 0 {
			w.bytes -= len(w.jobs[i].Event.Data)
			w.jobs = slices.Delete(w.jobs, i, i+1)
			delete(l.held, seq)
		}
	}
}

// take removes the most urgent job in memory, if lim has a slot for it. That job stays held until
// release. Otherwise it returns the zero slot, and when to look again unless a job is offered first.
func (l *lane) take(lim *limiter, e *store.Endpoint) (job store.Job, s slot, refused refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var pageAt time.Time // of the more urgent classes, which have nothing in memory
	for _, c := range lim.order() {
		w := &l.windows[c]
		if len(w.jobs) == 0 {
			pageAt = earlier(pageAt, w.pageAt)
			continue
		}
		job = w.jobs[0]
		s, refused = lim.tryAcquire(e, job, time.Now())
		if s.endpoint != nil {
			w.jobs[0] = store.Job{}
			w.jobs, w.bytes = w.jobs[1:], w.bytes-len(job.Event.Data)
		}
		break
	}
	refused.retryAt = earlier(refused.retryAt, pageAt)
	return job, s, refused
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

// refill pages in the jobs that are due on disk, for each window that is empty.
func (l *lane) refill(ctx context.Context, s outbox) error {
	now := store.Now()
	for c := range classCount {
		if err := l.page(ctx, s, c, now); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) page(ctx context.Context, s outbox, c class, now time.Time) error {
	w := &l.windows[c]
	l.mu.Lock()
	if len(w.jobs) > 0 || !w.dueOnDisk(now) {
		l.mu.Unlock()
		return nil
	}
	l.paging, w.pageAt = true, time.Time{}
	query := store.JobQuery{
		EndpointID: l.endpointID, Priority: max(store.Priority(c), store.PriorityQuestion), Urgent: c == classUrgent,
		Except: slices.Collect(maps.Keys(l.held)), Limit: windowJobs + 1,
	}
	l.mu.Unlock()

	err := s.NextJobs(ctx, query, func(job store.Job) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if job.Due.After(now) || l.full(w) {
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

func (l *lane) full(w *window) bool {
	return len(w.jobs) >= windowJobs || w.bytes >= min(windowBytes, allWindowsBytes/int(max(l.laneCount.Load(), 1)))
}

// dueOnDisk reports whether the disk has a job that is due by then.
func (w *window) dueOnDisk(by time.Time) bool { return !w.pageAt.IsZero() && !w.pageAt.After(by) }

// noteDue records that the disk has a job due at that time. It ignores the zero time.
func (w *window) noteDue(due time.Time) { w.pageAt = earlier(w.pageAt, due) }

// earlier returns the earlier of two times, of which the zero time means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

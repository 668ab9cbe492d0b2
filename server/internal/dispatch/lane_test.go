package dispatch

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/askhook/askhook/server/internal/store"
)

// interrupted is the real outbox, with a write between reading a job and taking it.
type interrupted struct {
	*store.SQLite
	write func(store.Job)
}

func (o interrupted) NextJobs(ctx context.Context, q store.JobQuery, take func(store.Job) bool) error {
	return o.SQLite.NextJobs(ctx, q, func(job store.Job) bool {
		o.write(job)
		return take(job)
	})
}

func TestAJobThatIsReplacedWhileItIsPagedInIsNotStranded(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "askhook.db"), slog.Default())
	check(err)
	defer s.Close()
	write := func(change func(*store.Tx)) {
		check(s.Write(t.Context(), func(tx *store.Tx) error { change(tx); return nil }))
	}
	e := store.Endpoint{ID: "ep_1", Enabled: true, MaxConcurrency: 2, Events: store.Patterns{"*"}}
	write(func(tx *store.Tx) {
		tx.SaveEndpoint(e)
		tx.Publish("a.b", "", []byte("{}"))
	})

	l := newLane(e.ID, new(atomic.Int64))
	s.OnCommit(func(_ []*store.Event, jobs []store.Job) { l.offer(jobs[0]) })
	replace := func(job store.Job) { write(func(tx *store.Tx) { tx.ScheduleRetry(job, tx.Now) }) }
	check(l.refill(t.Context(), interrupted{s, replace}))
	lim := &limiter{}
	stale, _, _ := l.take(lim, &e)
	check(l.refill(t.Context(), s))
	l.release(stale) // Its failure would have matched no row.

	check(l.refill(t.Context(), s))
	if next, _, _ := l.take(lim, &e); !next.Due.After(stale.Due) {
		t.Error("the lane has lost the job that replaced the stale one")
	}
}

func TestALaneKeepsOnlyItsShareOfDataInMemory(t *testing.T) {
	for _, c := range []struct{ lanes, size, wantJobs, wantBytes int }{
		{1, 16 << 10, 64, windowBytes},
		{128, 16 << 10, 4, allWindowsBytes / 128},
		{1, 1 << 20, 100, 0},
	} {
		var lanes atomic.Int64
		lanes.Store(int64(c.lanes))
		l := newLane("ep_1", &lanes)
		w := &l.windows[classFirstTry]
		w.pageAt = time.Time{} // As after a first read of an empty store.
		event, due := &store.Event{Data: make([]byte, c.size)}, store.Now()
		for seq := range int64(100) {
			l.offer(store.Job{Seq: seq, Priority: store.PriorityFirstTry, Due: due, Size: c.size, Event: event})
		}
		if len(w.jobs) != c.wantJobs || w.bytes != c.wantBytes || w.dueOnDisk(due) != (c.wantJobs < 100) {
			t.Errorf("%+v: %d jobs with %d bytes are in memory, and the rest are paged in at %v", c, len(w.jobs), w.bytes, w.pageAt)
		}
	}
}

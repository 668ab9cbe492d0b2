package dispatch

import (
	"context"
	"log/slog"
	"path/filepath"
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
	e := store.Endpoint{ID: "ep_1", Enabled: true, Events: store.Patterns{"*"}}
	write(func(tx *store.Tx) {
		tx.SaveEndpoint(e)
		tx.Publish("a.b", "", []byte("{}"))
	})

	l := newLane(e.ID)
	s.OnCommit(func(_ []*store.Event, jobs []store.Job) { l.offer(jobs[0]) })
	check(l.refill(t.Context(), interrupted{s, func(job store.Job) { write(func(tx *store.Tx) { tx.Resend(job.Seq) }) }}))
	stale := l.pop(orderAfter(0))
	check(l.refill(t.Context(), s))
	l.release(stale) // Its failure would have matched no row.

	check(l.refill(t.Context(), s))
	if ready, _ := l.state(); !ready || !l.pop(orderAfter(0)).Due.After(stale.Due) {
		t.Error("the lane has lost the job that replaced the stale one")
	}
}

func TestALaneKeepsOnlyAWindowOfLargeEventsInMemory(t *testing.T) {
	l := newLane("ep_1")
	w := l.windows[store.PriorityFirstTry]
	w.pageAt = time.Time{} // As after a first read of an empty store.
	event, due := &store.Event{Data: make([]byte, windowBytes/4)}, store.Now()
	for seq := range int64(10) {
		l.offer(store.Job{Seq: seq, Priority: store.PriorityFirstTry, Due: due, Event: event})
	}
	if len(w.jobs) != 4 || !w.dueOnDisk(due) {
		t.Errorf("%d jobs are in memory, and the rest are paged in at %v", len(w.jobs), w.pageAt)
	}
}

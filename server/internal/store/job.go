package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/askhook/askhook/openapi"
)

// A Priority orders an endpoint's jobs that are due. First tries go before
// retries, so that events that it keeps rejecting cannot block the rest.
type Priority int

// The priorities, most urgent first. River takes the same numbers.
const (
	PriorityQuestion Priority = iota + 1 // on_clarify and on_approval, retries too
	PriorityFirstTry
	PriorityRetry
)

// A Job is the next attempt of a pending delivery. It is current only while
// the delivery's due time is still Due: giving a delivery a new due time makes
// a new job and cancels the old one.
type Job struct {
	Seq        int64 // the delivery's
	EndpointID string
	Priority   Priority
	Due        time.Time

	// The fields from here on are loaded only if Event is set.
	Event        *Event
	Failures     int       // since the delivery last became pending
	ScheduleUsed int       // those failures that used up the retry schedule
	Planned      time.Time // when the retry schedule has it due; MakeBacklogDue changes only Due
}

// Enqueue stores a delivery that is due now. For a disabled endpoint it is stored as skipped, so
// that Missed can find it later.
func (tx *Tx) Enqueue(event *Event, to *Endpoint) {
	if !to.Enabled {
		tx.AddDelivery(event, to.ID, openapi.DeliverySkipped)
		return
	}
	seq := tx.AddDelivery(event, to.ID, openapi.DeliveryPending)
	tx.jobs = append(tx.jobs, Job{Seq: seq, EndpointID: to.ID, Priority: event.priority(), Due: tx.Now, Event: event})
}

// MarkDelivered ends a job's delivery with success, even if another job has replaced this one.
func (tx *Tx) MarkDelivered(job Job) { tx.addRow(&tx.buffers.delivered, job.Seq) }

// EndDelivery ends a current job's delivery as failed or skipped.
func (tx *Tx) EndDelivery(job Job, status openapi.DeliveryStatus) {
	tx.exec("UPDATE deliveries SET status = ? WHERE seq = ? AND status = 'pending' AND due_at = ?",
		string(status), job.Seq, job.Due.UnixMicro())
}

// These give a delivery the priority of a retry or a first try. A question keeps its own.
const (
	asRetry    = "priority = CASE priority WHEN 1 THEN 1 ELSE 3 END"
	asFirstTry = "priority = CASE priority WHEN 1 THEN 1 ELSE 2 END"
)

// ScheduleRetry replaces a current job with one at due, and saves its counts.
func (tx *Tx) ScheduleRetry(job Job, due time.Time) {
	tx.reschedule("SET "+asRetry+", due_at = ?, planned_at = ?, failures = ?, charged = ? WHERE seq = ? AND status = 'pending' AND due_at = ?",
		due.UnixMicro(), job.Planned.UnixMicro(), job.Failures, job.ScheduleUsed, job.Seq, job.Due.UnixMicro())
}

// MakeBacklogDue makes all of an endpoint's pending deliveries due now.
func (tx *Tx) MakeBacklogDue(endpointID string) {
	now := tx.Now.UnixMicro()
	tx.reschedule("SET due_at = ? WHERE endpoint_id = ? AND "+isPending+" AND due_at > ?", now, endpointID, now)
}

// Resend makes a delivery pending and due now, with its whole schedule ahead.
func (tx *Tx) Resend(deliverySeq int64) {
	tx.reschedule("SET "+asFirstTry+", status = 'pending', due_at = ?, planned_at = NULL, failures = 0, charged = 0 WHERE seq = ?",
		tx.Now.UnixMicro(), deliverySeq)
}

const jobHeaderColumns = "seq, endpoint_id, priority, due_at"

func scanJobHeader(rows *sql.Rows) (j Job, err error) {
	err = rows.Scan(&j.Seq, &j.EndpointID, &j.Priority, micros{&j.Due})
	return j, err
}

// reschedule updates deliveries, and queues a new job for each one that changed.
func (tx *Tx) reschedule(clauses string, args ...any) {
	tx.flush()
	if tx.err == nil {
		tx.wrote = true
		jobs, _ := list(tx.ctx, tx.direct, scanJobHeader, "UPDATE deliveries "+clauses+" RETURNING "+jobHeaderColumns, args...)
		tx.jobs = append(tx.jobs, jobs...)
	}
}

// SkipBacklog skips up to limit of an endpoint's pending deliveries, and
// returns how many that was.
func (tx *Tx) SkipBacklog(endpointID string, limit int) int {
	return int(tx.exec(`UPDATE deliveries SET status = 'skipped'
		WHERE seq IN (SELECT seq FROM deliveries WHERE endpoint_id = ? AND `+isPending+` LIMIT ?)`, endpointID, limit))
}

// Missed lists the failed and skipped deliveries of an endpoint's events since a time. It leaves
// out what would be wrong to send late: tests, decisions to an endpoint that decides, and
// questions that are settled.
func (s *Store) Missed(ctx context.Context, e *Endpoint, since time.Time, r Range) ([]int64, error) {
	defer s.acquireScan(ctx)()
	return list(ctx, s.read, value[int64], `SELECT d.seq FROM deliveries d JOIN events e ON e.seq = d.event_seq
		WHERE d.endpoint_id = ? AND d.`+isUnsent+` AND d.seq > ? AND e.created_at >= ?
		AND e.type <> ? AND (e.type <> ? OR 0 = ?)
		AND (d.priority > 1 OR EXISTS (SELECT 1 FROM questions q WHERE q.seq = e.seq AND q.status = 'pending'))
		ORDER BY d.seq LIMIT ?`,
		e.ID, r.After, since.UnixMicro(), openapi.TypeEndpointTest, openapi.TypePreVerify, boolToInt(e.CanDecide), r.Limit)
}

const selectJobs = "SELECT d.seq, d.endpoint_id, d.priority, d.due_at, d.planned_at, d.failures, d.charged, " + eventColumns +
	" FROM deliveries d JOIN events e ON e.seq = d.event_seq"

func scanJob(rows *sql.Rows) (Job, error) {
	j := Job{Event: &Event{}}
	err := rows.Scan(append([]any{&j.Seq, &j.EndpointID, &j.Priority, micros{&j.Due}, micros{&j.Planned}, &j.Failures, &j.ScheduleUsed}, j.Event.fields()...)...)
	return j, err
}

// Jobs loads the current job of each of these deliveries that is pending.
func (s *Postgres) Jobs(ctx context.Context, deliverySeqs []int64) ([]Job, error) {
	// Appending '' to the status hides it from the planner, which would otherwise scan the index
	// of all pending deliveries.
	return list(ctx, s.read, scanJob, selectJobs+" WHERE d.seq = ANY(?) AND d.status || '' = 'pending'", deliverySeqs)
}

// A JobQuery selects part of an endpoint's backlog.
type JobQuery struct {
	EndpointID string
	Priority   Priority
	Except     []int64 // deliveries to leave out
	Limit      int
}

// NextJobs passes jobs to take, soonest first, until that returns false.
func (s *SQLite) NextJobs(ctx context.Context, q JobQuery, take func(Job) bool) error {
	except, _ := json.Marshal(append([]int64{}, q.Except...)) // Never null, which NOT IN would match with nothing.
	_, err := listWhile(ctx, s.read, scanJob, take, selectJobs+` WHERE d.endpoint_id = ? AND d.status = 'pending' AND d.priority = ?
		AND d.seq NOT IN (SELECT value FROM json_each(?)) ORDER BY d.due_at LIMIT ?`,
		q.EndpointID, int64(q.Priority), string(except), q.Limit)
	return err
}

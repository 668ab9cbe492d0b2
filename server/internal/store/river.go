package store

import (
	"math"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

// minScheduleAhead is twice the interval of River's scheduler, which could start a job that is due
// sooner too late. Such a job is made available at once, and its worker snoozes it until it is
// due.
const minScheduleAhead = 10 * time.Second

// RiverJob is a [Job] as River stores it.
type RiverJob struct {
	Seq        int64    `json:"seq"`
	EndpointID string   `json:"endpoint_id"`
	Priority   Priority `json:"priority"`
	DueAt      int64    `json:"due_at"`
	Failures   int      `json:"failures,omitempty"`
	Size       int      `json:"size,omitempty"`
}

// Job returns the job without its event.
func (j RiverJob) Job() Job {
	return Job{Seq: j.Seq, EndpointID: j.EndpointID, Priority: j.Priority, Due: time.UnixMicro(j.DueAt), Failures: j.Failures, Size: j.Size}
}

// Kind names the job to River.
func (RiverJob) Kind() string { return "attempt" }

// RiverQueue names an endpoint's queue. Each has its own, with its own
// workers, so that one that hangs cannot take the workers of another.
func RiverQueue(endpointID string) string { return strings.ToLower(endpointID) }

func riverParams(jobs []Job) []river.InsertManyParams {
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		// An endpoint's retries are new jobs. River's own attempts count only crashes and the
		// like, after which it must never drop a job.
		options := &river.InsertOpts{Queue: RiverQueue(job.EndpointID), Priority: int(job.Priority), MaxAttempts: math.MaxInt16}
		if time.Until(job.Due) > minScheduleAhead {
			options.ScheduledAt = job.Due
		}
		params[i] = river.InsertManyParams{Args: RiverJob{job.Seq, job.EndpointID, job.Priority, job.Due.UnixMicro(), job.Failures, job.Size}, InsertOpts: options}
	}
	return params
}

package webhook

import (
	"net/http"
	"time"
)

const (
	// probeAfter is how many failures in a row make an endpoint count as down.
	probeAfter = 10
	// maxProbeDelay is short enough that a question which is only every second
	// probe is still tried within a minute.
	maxProbeDelay = 25 * time.Second
	// maxQuestionDelay keeps a question's retries within a minute, jitter included.
	maxQuestionDelay = 50 * time.Second
	// maxProbeGap is the most that one gap between probes adds to the time
	// that an endpoint has been down. A longer one means that we were not running.
	maxProbeGap  = 2 * time.Minute
	disableAfter = 5 * 24 * time.Hour
	jitterShare  = 0.2
)

// MaxPause is the longest that a Retry-After pauses an endpoint.
const MaxPause = time.Hour

var defaultSchedule = [...]time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 24 * time.Hour,
}

// Health is what an endpoint's attempts have shown. The zero value is healthy.
type Health struct {
	// Failures counts the failures since the last success that suggest that the endpoint is down.
	Failures int `json:"failures"`
	// Excused counts the other failures since then, such as events that it rejected.
	Excused     int           `json:"excused,omitempty"`
	ProbedFor   time.Duration `json:"probed_for"`
	LastSuccess time.Time     `json:"last_success"`
	LastFailure time.Time     `json:"last_failure"`
	LastError   string        `json:"last_error"`
	PausedUntil time.Time     `json:"paused_until"`
}

// Probing reports whether the endpoint is down, and gets one request at a time.
func (h Health) Probing() bool { return h.Failures >= probeAfter }

// After returns the health once an attempt has ended. A 400, a 413 or a 422 is about the event,
// and shows that the endpoint is up.
func (h Health) After(a Attempt) Health {
	end := a.end()
	if a.OK() {
		h.Failures, h.Excused, h.ProbedFor, h.LastSuccess = 0, 0, 0, end
		return h
	}
	if h.Probing() {
		h.ProbedFor += min(max(end.Sub(h.LastFailure), 0), maxProbeGap)
	}
	h.Failures++
	if a.rejected() {
		h.Failures, h.Excused, h.ProbedFor = 0, h.Excused+h.Failures, 0
	}
	h.LastFailure, h.LastError = end, a.Error
	if until := end.Add(min(a.RetryAfter, MaxPause)); a.RetryAfter > 0 && until.After(h.PausedUntil) {
		h.PausedUntil = until
	}
	return h
}

// Verdict says why an endpoint should be disabled, given its health after an
// attempt. It is empty if it should not.
func (h Health) Verdict(a Attempt) string {
	switch {
	case a.Status == http.StatusGone:
		return "it replied 410 Gone"
	case h.ProbedFor >= disableAfter:
		return "it failed for five days"
	}
	return ""
}

// ProbeDelay is the time from the start of a probe to the start of the next,
// given how many came before it.
func ProbeDelay(earlier int) time.Duration {
	return min(time.Second<<min(earlier, 5), maxProbeDelay)
}

// Retry is where one delivery stands in its schedule.
type Retry struct {
	// Schedule is the wait before each retry. Nil is the default schedule.
	Schedule []time.Duration
	// Used counts the failures that have used up the schedule.
	Used int
	// Planned is when the schedule has the next attempt.
	Planned time.Time
	// Prompt marks a question that a person is waiting to hear of.
	Prompt bool
}

// Next returns when to follow a failed attempt with another, or the zero time
// to give up, and where the delivery then stands. before is the endpoint's
// health before that attempt, and jitter is a random number from -1 to 1.
func (r Retry) Next(a Attempt, before Health, jitter float64) (time.Time, Retry) {
	delay, left := r.delay()
	switch {
	case a.Status == http.StatusGone:
		return time.Time{}, r
	case before.Probing() && !a.rejected():
		// A probe uses no retry. The delivery is due again behind those that wait.
		return a.end(), r
	case a.Started.Before(r.Planned) && r.Planned.Sub(a.Started) <= r.MaxWait():
		// It was sent early, because the endpoint had recovered. If that used a retry,
		// an endpoint that comes and goes would use up a whole schedule in seconds.
		return r.Planned, r
	case !left:
		return time.Time{}, r
	}
	r.Used++
	r.Planned = a.end().Add(delay + time.Duration(float64(delay)*jitterShare*jitter))
	return r.Planned, r
}

// MaxWait is the longest that the schedule can have the delivery wait for its next attempt. A
// time that is further off was planned before the clock was set back, or by another schedule.
func (r Retry) MaxWait() time.Duration {
	if r.Used == 0 {
		return 0
	}
	r.Used--
	delay, _ := r.delay()
	return delay + time.Duration(float64(delay)*jitterShare)
}

func (r Retry) delay() (time.Duration, bool) {
	schedule := r.Schedule
	if schedule == nil {
		schedule = defaultSchedule[:]
		if r.Prompt {
			return min(schedule[min(r.Used, len(schedule)-1)], maxQuestionDelay), true
		}
	}
	if r.Used >= len(schedule) {
		return 0, false
	}
	return schedule[r.Used], true
}

// rejected reports whether the receiver read the event and refused that one.
func (a Attempt) rejected() bool {
	return a.Status == http.StatusBadRequest || a.Status == http.StatusRequestEntityTooLarge || a.Status == http.StatusUnprocessableEntity
}

func (a Attempt) end() time.Time { return a.Started.Add(a.Duration).UTC() }

package notice

import (
	"maps"
	"slices"
	"time"

	"github.com/askhook/askhook/companion/internal/prompt"
	"github.com/askhook/askhook/openapi"
)

const (
	// More than burstSize prompts within burstWindow become one summary.
	burstSize   = 3
	burstWindow = 5 * time.Second
	burstKey    = "burst"

	// Each reminder waits twice as long as the last, up to this.
	maxReminderGap = time.Hour
)

// An Op is what to do with a notice.
type Op int

// The operations.
const (
	Show   Op = iota // draw attention to it, afresh
	Update           // reword it quietly, if it is still on the screen
	Close
)

// A Change is one instruction to the notification driver.
type Change struct {
	Op Op
	Notice
}

// A call is a question, or a group of them, that waits for the person.
type call struct {
	questions []openapi.Question
	grouped   bool // it has had more than one question
	inBurst   bool
	raisedAt  time.Time
	gap       time.Duration // from raisedAt to the reminder
	reminded  bool
}

// A Planner turns each new list of pending questions into changes to the
// notifications. The zero value never reminds.
type Planner struct {
	RemindAfter time.Duration

	calls map[string]*call
	shown map[string]Notice
}

// Plan returns the changes that bring the notifications in line with pending.
// With nil it closes them all, and later announces every question anew.
func (p *Planner) Plan(pending []openapi.Question, now time.Time) []Change {
	order := p.track(pending)
	raised := p.raise(order, now)

	wanted := map[string]Notice{}
	var keys []string
	var burst []openapi.Question
	for _, key := range order {
		if c := p.calls[key]; c.inBurst {
			burst = append(burst, c.questions...)
		} else {
			wanted[key], keys = c.notice(), append(keys, key)
		}
	}
	if len(burst) > 0 {
		wanted[burstKey], keys = forBurst(burst), append(keys, burstKey)
	}

	var changes []Change
	for _, key := range slices.Sorted(maps.Keys(p.shown)) {
		if _, stays := wanted[key]; !stays {
			changes = append(changes, Change{Close, Notice{Key: key}})
		}
	}
	for _, key := range keys {
		n := wanted[key]
		n.Key = key
		switch old, known := p.shown[key]; {
		case !known || raised[key]:
			changes = append(changes, Change{Show, n})
		case old.Title != n.Title || old.Body != n.Body:
			changes = append(changes, Change{Update, n})
		}
		wanted[key] = n
	}
	p.shown = wanted
	return changes
}

// NextChange returns when the next reminder is due, or the zero time.
func (p *Planner) NextChange() time.Time {
	var next time.Time
	for _, c := range p.calls {
		if due := c.raisedAt.Add(c.gap); c.gap > 0 && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	return next
}

// Again returns the change that puts a question's notice back, since a daemon
// closes one whose button is pressed.
func (p *Planner) Again(q openapi.Question) []Change {
	if n, ok := p.shown[prompt.Group(q)]; ok {
		return []Change{{Show, n}}
	}
	return nil
}

// track sorts the pending questions into calls, and returns their keys, oldest first.
func (p *Planner) track(pending []openapi.Question) (order []string) {
	calls := map[string]*call{}
	for _, q := range pending {
		key := prompt.Group(q)
		if calls[key] == nil {
			c := call{}
			// A group's name may be used again, by questions that are all new.
			if old := p.calls[key]; old != nil && slices.ContainsFunc(old.questions, prompt.Is(q.ID)) {
				c = *old
				c.questions = nil
			}
			calls[key], order = &c, append(order, key)
		}
		c := calls[key]
		c.questions = append(c.questions, q)
		c.grouped = c.grouped || len(c.questions) > 1
	}
	p.calls = calls
	return order
}

// raise returns the keys of the notices that must draw attention now: the new
// ones and those due for a reminder, or else the summary of a burst.
func (p *Planner) raise(order []string, now time.Time) map[string]bool {
	raised := map[string]bool{}
	var recent []*call
	burstGoesOn := false
	for _, key := range order {
		c := p.calls[key]
		burstGoesOn = burstGoesOn || (c.inBurst && now.Sub(c.raisedAt) < burstWindow)
		switch {
		case c.raisedAt.IsZero():
			c.raisedAt, c.gap, raised[key] = now, p.RemindAfter, true
		case c.gap > 0 && !now.Before(c.raisedAt.Add(c.gap)):
			c.raisedAt, c.gap, raised[key] = now, max(min(2*c.gap, maxReminderGap), p.RemindAfter), true
			c.reminded = true
			if c.inBurst && !burstGoesOn {
				raised[burstKey] = true
			}
		}
		if now.Sub(c.raisedAt) < burstWindow {
			recent = append(recent, c)
		}
	}
	if len(raised) > 0 && len(recent) > burstSize {
		for _, c := range recent {
			c.inBurst = true
		}
		raised[burstKey] = !burstGoesOn
	}
	return raised
}

func (c *call) notice() Notice {
	n := forQuestion(c.questions[0])
	if c.grouped {
		// Its buttons must not turn into the next question's under the pointer.
		n = forGroup(c.questions)
	}
	if c.reminded {
		n.Title, n.Generic = "Reminder · "+n.Title, "Reminder: "+n.Generic
	}
	return n
}

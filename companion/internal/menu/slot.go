package menu

import (
	"slices"
	"time"

	"github.com/askhook/askhook/companion/internal/view"
	"github.com/askhook/askhook/openapi"
)

// A tray library cannot remove an item, so questions share a pool of slots. A
// panel may be drawing a slot, or a pointer resting on it, when its question
// ends. So that the click cannot reach the next question, a slot goes through
// these steps in turn.
const (
	lingerTime  = 1500 * time.Millisecond // greyed out, where it was
	reuseDelay  = 10 * time.Second        // hidden, and given to nobody
	enableDelay = time.Second             // showing the next question, but greyed out
)

const (
	slotCount = 12
	maxShown  = 8
)

type slot struct {
	question  openapi.Question // has no ID until the slot is first used
	enabledAt time.Time        // clicks before this were meant for an earlier question
	endedAt   time.Time        // zero while the question is pending
	sending   bool
	ticked    [maxChoices]bool
}

func (s *slot) used() bool    { return s.question.ID != "" }
func (s *slot) pending() bool { return s.used() && s.endedAt.IsZero() }

func (s *slot) visible(now time.Time) bool {
	return s.pending() || (s.used() && now.Before(s.endedAt.Add(lingerTime)))
}

func (s *slot) free(now time.Time) bool {
	return !s.used() || (!s.pending() && !now.Before(s.endedAt.Add(lingerTime+reuseDelay)))
}

func (s *slot) clickable(at time.Time) bool {
	return s.pending() && !s.sending && !at.Before(s.enabledAt)
}

// Slots gives pending questions their places in the menu. A question keeps its
// place until it ends. The zero value is ready to use.
type Slots struct {
	pool [slotCount]slot
}

// Sync ends the slots of questions that are no longer pending, and gives free
// slots to the oldest questions that have none.
func (s *Slots) Sync(pending []openapi.Question, now time.Time) {
	shown := 0
	for i := range s.pool {
		slot := &s.pool[i]
		if !slot.pending() {
			continue
		}
		if slices.ContainsFunc(pending, view.HasID(slot.question.ID)) {
			shown++
		} else {
			slot.endedAt = now
		}
	}
	for _, q := range pending {
		if s.find(q.ID) != nil {
			continue
		}
		next := s.longestFree(now)
		if next == nil || shown == maxShown {
			return
		}
		bound := slot{question: q, enabledAt: now}
		if next.used() {
			bound.enabledAt = now.Add(enableDelay)
		}
		*next = bound
		shown++
	}
}

// NextChange returns when the passing of time alone next changes a slot, or
// the zero time.
func (s *Slots) NextChange(now time.Time) time.Time {
	var next time.Time
	for _, slot := range &s.pool {
		for _, t := range []time.Time{slot.enabledAt, slot.endedAt.Add(lingerTime), slot.endedAt.Add(lingerTime + reuseDelay)} {
			if t.After(now) && (next.IsZero() || t.Before(next)) {
				next = t
			}
		}
	}
	return next
}

// Tick ticks or unticks a choice of a multi-select question.
func (s *Slots) Tick(action view.Action) {
	if slot := s.find(action.QuestionID); slot != nil {
		slot.ticked[action.Choice] = !slot.ticked[action.Choice]
	}
}

// Ticked returns the ticked choices of a question.
func (s *Slots) Ticked(id string) []string {
	var choices []string
	if slot := s.find(id); slot != nil {
		for i, ticked := range slot.ticked {
			if ticked {
				choices = append(choices, slot.question.Choices[i])
			}
		}
	}
	return choices
}

// MarkSending greys a question out while its answer is on the way.
func (s *Slots) MarkSending(id string) {
	if slot := s.find(id); slot != nil {
		slot.sending = true
	}
}

// ClearSending lets a question whose answer failed be answered again.
func (s *Slots) ClearSending(id string) {
	if slot := s.find(id); slot != nil {
		slot.sending = false
	}
}

func (s *Slots) find(id string) *slot {
	for i := range s.pool {
		if slot := &s.pool[i]; slot.pending() && slot.question.ID == id {
			return slot
		}
	}
	return nil
}

func (s *Slots) longestFree(now time.Time) *slot {
	var best *slot
	for i := range s.pool {
		if slot := &s.pool[i]; slot.free(now) && (best == nil || slot.endedAt.Before(best.endedAt)) {
			best = slot
		}
	}
	return best
}

package menu

import (
	"slices"
	"time"

	"github.com/askhook/askhook/companion/internal/prompt"
	"github.com/askhook/askhook/openapi"
)

const (
	maxTextRows     = 8
	maxQuestionRows = 4 // where a detail follows
	maxChoices      = 4
	rule            = "────────────────"
)

// A submenu has a fixed place for each kind of row. None moves while the
// question waits.
type submenu struct {
	text                        [maxTextRows]Item
	rule                        Item
	choices, boxes              [maxChoices]Item
	send, typeIn, open, dismiss Item
	note                        Item
}

func (m *submenu) rows() []Item {
	for i := range m.boxes {
		m.boxes[i].Checkbox = true
	}
	return slices.Concat(m.text[:], []Item{m.rule}, m.choices[:], m.boxes[:], []Item{m.send, m.typeIn, m.open, m.dismiss, m.note})
}

// questionItem returns a slot's item. Answers are only ever in its submenu,
// under the question's own words: rows of the top level move as others come and go.
func (s *State) questionItem(slot *slot, now time.Time) Item {
	if !slot.visible(now) {
		return Item{}
	}
	q := slot.question
	m := submenuFor(slot)
	if prompt.HasCompany(q, s.Pending) {
		m.note.Label = "The agent goes on once all its questions are answered"
	}
	rows := m.rows()
	for i := range rows {
		rows[i].Enabled = rows[i].Enabled && slot.clickable(now)
	}
	label := q.Question
	if source := prompt.Source(q.Agent, q.Cwd); source != "" {
		label = source + ": " + label
	}
	return Item{Label: prompt.Line(label, width), Enabled: slot.pending(), Children: rows}
}

func submenuFor(slot *slot) *submenu {
	q := slot.question
	do := func(verb prompt.Verb) prompt.Action { return prompt.Action{Verb: verb, QuestionID: q.ID} }
	m := &submenu{
		rule:    Item{Label: rule},
		open:    button(prompt.LabelOpen, do(prompt.Open)),
		dismiss: button(prompt.LabelDismiss, do(prompt.Dismiss)),
	}
	whole := m.addText(q)

	switch {
	case q.TerminalOnly:
		m.typeIn = Item{Label: "Answer this in the agent’s terminal"}
	case q.Kind == openapi.KindApproval:
		m.choices = choiceItems(q, prompt.Choose)
		if allow := slices.Index(q.Choices, openapi.Allow); allow >= 0 && !whole {
			m.choices[allow], m.open = button(prompt.LabelReview, do(prompt.Open)), Item{}
		}
	case q.MultiSelect:
		m.boxes = choiceItems(q, prompt.Tick)
		for i, ticked := range slot.ticked {
			m.boxes[i].Checked = ticked
		}
		if m.boxes[0].Label != "" {
			m.send = Item{Label: prompt.LabelSend, Enabled: slices.Contains(slot.ticked[:], true), Action: do(prompt.Send)}
		}
		m.typeIn = button(prompt.LabelType, do(prompt.Type))
	default:
		m.choices = choiceItems(q, prompt.Choose)
		m.typeIn = button(prompt.LabelType, do(prompt.Type))
	}
	return m
}

// addText shows the question and its detail, and reports whether all of both fit.
func (m *submenu) addText(q openapi.Question) (whole bool) {
	limit := maxTextRows
	if q.Detail != "" {
		limit = maxQuestionRows
	}
	question, wholeQuestion := prompt.Wrap(q.Question, width, limit)
	detail, wholeDetail := prompt.Quote(q.Detail, width, maxTextRows-len(question))
	for i, line := range question {
		m.text[i] = Item{Label: line}
	}
	for i, line := range detail {
		// Enabled, since what is to be allowed must not be faint.
		m.text[len(question)+i] = button(line, prompt.Action{Verb: prompt.Open, QuestionID: q.ID})
	}
	return wholeQuestion && wholeDetail
}

func choiceItems(q openapi.Question, verb prompt.Verb) (items [maxChoices]Item) {
	labels := prompt.Labels(q, width)
	for i, label := range labels[:min(len(labels), maxChoices)] {
		if i < len(q.Descriptions) && q.Descriptions[i] != "" {
			label = prompt.Line(label+" — "+q.Descriptions[i], width+width/3)
		}
		items[i] = button(label, prompt.Action{Verb: verb, QuestionID: q.ID, Choice: i})
	}
	return items
}

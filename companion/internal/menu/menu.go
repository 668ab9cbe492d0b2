// Package menu works out the tray's icon and menu as a pure function of the
// pending questions and the time.
package menu

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/askhook/askhook/companion/internal/icon"
	"github.com/askhook/askhook/companion/internal/view"
	"github.com/askhook/askhook/openapi"
)

const (
	width     = 60
	maxRecent = 5
)

// A Menu is all that the tray shows. Items is always as long, with separators,
// submenus and checkboxes in the same places, since the tray can only add items.
type Menu struct {
	Icon    icon.State
	Status  string
	Waiting int
	Items   []Item
}

// An Item is one row. Without a label it is hidden, and its children are nil.
type Item struct {
	Label     string
	Enabled   bool
	Separator bool
	Submenu   bool
	Checkbox  bool
	Checked   bool
	Action    view.Action
	Children  []Item
}

// A Click is a click on the item at Path, which holds one index for each level.
type Click struct {
	Path []int
	At   time.Time
}

// State is all that the menu depends on.
type State struct {
	Slots   Slots
	Pending []openapi.Question
	More    bool               // there are pending questions beyond those
	Recent  []openapi.Question // answered, the latest first

	Outage, Advice string // why the service cannot be reached, and what to do
	Failure        string // why the last answer was not sent

	Paused      bool
	PausedUntil time.Time // zero until resumed
}

// Menu returns the menu at a moment.
func (s *State) Menu(now time.Time) Menu {
	status := s.status()
	items := []Item{{Label: status}, {Label: view.Line(s.Advice, 2*width)}, {Label: view.Line(s.Failure, 2*width)}}
	for i := range s.Slots.pool {
		items = append(items, s.questionItem(&s.Slots.pool[i], now))
	}
	items = append(items,
		s.overflowItem(),
		Item{Separator: true},
		button("Open the inbox", view.Action{Verb: view.Open}),
		s.recentItem(),
	)
	items = append(items, s.pauseItems()...)
	items = append(items, Item{Separator: true}, button("Quit", view.Action{Verb: view.Quit}))
	return Menu{Icon: s.icon(), Status: status, Waiting: len(s.Pending), Items: items}
}

// Resolve returns what a click meant when it was made. A panel can send clicks
// on hidden and disabled items, and those mean nothing.
func (s *State) Resolve(click Click) view.Action {
	item := Item{Children: s.Menu(click.At).Items}
	for _, i := range click.Path {
		if i >= len(item.Children) || !item.Children[i].Enabled {
			return view.Action{}
		}
		item = item.Children[i]
	}
	return item.Action
}

func (s *State) icon() icon.State {
	switch {
	case s.Outage != "":
		return icon.Down
	case len(s.Pending) > 0:
		return icon.Waiting
	case s.Paused:
		return icon.Paused
	}
	return icon.Idle
}

func (s *State) status() string {
	switch {
	case s.Outage != "":
		return s.Outage
	case s.More:
		return "More than " + view.Waiting(len(s.Pending))
	case len(s.Pending) > 0:
		return view.Waiting(len(s.Pending))
	}
	return "Nothing is waiting"
}

func (s *State) overflowItem() Item {
	hidden := 0
	for _, q := range s.Pending {
		if s.Slots.find(q.ID) == nil {
			hidden++
		}
	}
	label := fmt.Sprintf("%d more in the inbox…", hidden)
	switch {
	case hidden == 0:
		return Item{}
	case s.More:
		label = "Over " + label
	}
	return button(label, view.Action{Verb: view.Open})
}

func (s *State) recentItem() Item {
	if len(s.Recent) == 0 {
		return Item{Submenu: true}
	}
	rows := make([]Item, maxRecent)
	for i, q := range s.Recent[:min(len(s.Recent), maxRecent)] {
		answer := cmp.Or(strings.Join(q.Answer.Choices, ", "), q.Answer.Text)
		label := fmt.Sprintf("%s  →  sent “%s”", view.Line(q.Question, 36), view.Line(answer, 24))
		rows[i] = button(label, view.Action{Verb: view.Open, QuestionID: q.ID})
	}
	return Item{Label: "Recent answers", Enabled: true, Submenu: true, Children: rows}
}

// pauseItems returns the items that pause and that resume. One is hidden.
func (s *State) pauseItems() []Item {
	if !s.Paused {
		return []Item{{Label: "Pause notifications", Enabled: true, Submenu: true, Children: []Item{
			button("For an hour", view.Action{Verb: view.PauseHour}),
			button("Until I resume", view.Action{Verb: view.Pause}),
		}}, {}}
	}
	label := "Resume notifications"
	if !s.PausedUntil.IsZero() {
		label += s.PausedUntil.Format(" (paused until 15:04)")
	}
	return []Item{{Submenu: true}, button(label, view.Action{Verb: view.Resume})}
}

func button(label string, action view.Action) Item {
	return Item{Label: label, Enabled: true, Action: action}
}

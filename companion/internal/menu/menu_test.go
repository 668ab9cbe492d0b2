package menu

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/askhook/askhook/companion/internal/icon"
	"github.com/askhook/askhook/openapi"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func stateWith(questions ...openapi.Question) *State {
	s := &State{Pending: questions}
	s.Slots.Sync(questions, noon)
	return s
}

// labels returns the visible rows, with a disabled one in brackets.
func labels(items []Item) (rows []string) {
	for _, item := range items {
		switch {
		case item.Label == "" || item.Label == rule:
		case item.Enabled:
			rows = append(rows, item.Label)
		default:
			rows = append(rows, "("+item.Label+")")
		}
	}
	return rows
}

func TestEachKindOfQuestionHasItsSubmenu(t *testing.T) {
	const typeIn, open = "Type an answer…", "Open in the browser"
	approval := func(question, detail string) openapi.Question {
		return openapi.Question{Kind: openapi.KindApproval, Question: question, Detail: detail, Choices: []string{"Allow", "Deny"}}
	}
	for name, test := range map[string]struct {
		question openapi.Question
		want     []string
	}{
		"open": {openapi.Question{Question: "Name?"}, []string{"(Name?)", typeIn, open, "Dismiss"}},
		"choices": {
			openapi.Question{Question: "Which?", Choices: []string{"A", "B"}, Descriptions: []string{"", "the other"}},
			[]string{"(Which?)", "A", "B — the other", typeIn, open, "Dismiss"},
		},
		"choices that look alike": {
			openapi.Question{Question: "Which?", Choices: []string{"a b", "a  b"}},
			[]string{"(Which?)", "Choose…", typeIn, open, "Dismiss"},
		},
		"multi-select": {
			openapi.Question{Question: "Which?", Choices: []string{"A", "B"}, MultiSelect: true},
			[]string{"(Which?)", "A", "B", "(Send)", typeIn, open, "Dismiss"},
		},
		"terminal only": {
			openapi.Question{Question: "Which?", Choices: []string{"A"}, TerminalOnly: true},
			[]string{"(Which?)", "(Answer this in the agent’s terminal)", open, "Dismiss"},
		},
		"approval": {approval("Run?", "cd a\nmake"), []string{"(Run?)", "│ cd a", "│ make", "Allow", "Deny", open, "Dismiss"}},
		"approval with its end out of sight": {
			approval("Run?", "ls\n\n\n\n\n\n\nrm -r ~"),
			[]string{"(Run?)", "│ ls", "│ ", "│ ", "│ ", "│ ", "│ ", "│ …", "Review…", "Deny", open, "Dismiss"},
		},
		"approval with a long question": {
			approval("a\nb\nc\nd\ne", "ls"),
			[]string{"(a)", "(b)", "(c)", "(d…)", "│ ls", "Review…", "Deny", open, "Dismiss"},
		},
	} {
		test.question.ID = "q"
		items := stateWith(test.question).Menu(noon).Items
		parent := items[slices.IndexFunc(items, func(item Item) bool { return item.Children != nil })]
		if diff := cmp.Diff(test.want, labels(parent.Children)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTheFullestSubmenuLosesNoRow(t *testing.T) {
	for multi, want := range map[bool]int{false: 17, true: 18} {
		q := openapi.Question{ID: "1", Question: strings.Repeat("long ", 400), Choices: []string{"A", "B", "C", "D"}, MultiSelect: multi, Group: "g"}
		s := stateWith(q, openapi.Question{ID: "2", Group: "g"})
		if got := labels(s.questionItem(&s.Slots.pool[0], noon).Children); len(got)+1 != want { // and the rule
			t.Errorf("with multi-select %t the rows are %q", multi, got)
		}
	}
}

func TestQuestionsBeyondTheSlotsAreCounted(t *testing.T) {
	var questions []openapi.Question
	for n := range 11 {
		questions = append(questions, openapi.Question{ID: fmt.Sprint(n), Question: fmt.Sprint(n)})
	}
	want := "(11 questions are waiting)|0|1|2|3|4|5|6|7|3 more in the inbox…|Open the inbox|Pause notifications|Quit"
	if got := strings.Join(labels(stateWith(questions...).Menu(noon).Items), "|"); got != want {
		t.Errorf("the menu is %s, want %s", got, want)
	}
}

func TestTheIconShowsWhatMattersMost(t *testing.T) {
	waiting := []openapi.Question{{ID: "q"}}
	for want, s := range map[icon.State]*State{
		icon.Idle:    {},
		icon.Paused:  {Paused: true},
		icon.Waiting: {Paused: true, Pending: waiting},
		icon.Down:    {Paused: true, Pending: waiting, Outage: "The service is down"},
	} {
		if got := s.Menu(noon).Icon; got != want || len(icon.Tray(got)) == 0 {
			t.Errorf("the icon is %q, want %q and a picture of it", got, want)
		}
	}
}

func TestAnEndedQuestionGreysOutInPlaceAndThenGoes(t *testing.T) {
	first, second := openapi.Question{ID: "1", Question: "First?"}, openapi.Question{ID: "2", Question: "Second?"}
	s := stateWith(first, second)
	s.Pending = s.Pending[1:]
	s.Slots.Sync(s.Pending, noon)
	if got := labels(s.Menu(noon).Items)[1:3]; !slices.Equal(got, []string{"(First?)", "Second?"}) {
		t.Errorf("at first the rows are %q", got)
	}
	if got := labels(s.Menu(s.Slots.NextChange(noon)).Items)[1]; got != "Second?" {
		t.Errorf("after the next change the first row is %q", got)
	}
}

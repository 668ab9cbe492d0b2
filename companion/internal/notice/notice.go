// Package notice decides which notifications to show, and words them. Like the
// menu, it is a function of the pending questions and the time.
package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/companion/internal/view"
	"github.com/askhook/askhook/openapi"
)

const (
	bodyWidth   = 200
	buttonWidth = 24
	// maxButtons is as many as GNOME draws.
	maxButtons = 3
	// uncutWidth is the most that every daemon shows of a line without cutting it.
	uncutWidth = 80
)

// A Notice is one notification.
type Notice struct {
	Key         string // a notice replaces the one with the same key
	Title, Body string // plain text, partly an agent's
	Generic     string // the gist with none of an agent's text
	Default     view.Action
	Buttons     []Button
	Sticky      bool // it stays until it is closed
}

// A Button is a shortcut on a notice. The menu offers all the same.
type Button struct {
	Label  string
	Action view.Action
}

// Finished returns the notice for a turn that has ended. A short turn has none,
// and neither has one that the person interrupted.
func Finished(turn openapi.TurnEndData, threshold time.Duration) (Notice, bool) {
	took := time.Duration(turn.DurationMs) * time.Millisecond
	if threshold <= 0 || took < threshold || turn.Outcome == "interrupted" {
		return Notice{}, false
	}
	what := "Finished in "
	if turn.Outcome == "failed" {
		what = "Failed after "
	}
	what += formatDuration(took)
	return Notice{
		Key:     "turn " + turn.SessionID,
		Title:   view.Titled(view.Source(turn.Agent, turn.Cwd), what),
		Body:    view.Line(turn.FinalResponse, bodyWidth),
		Generic: "An agent has ended its turn. " + what + ".",
	}, true
}

// Problem returns the notice for something that went wrong. Title must be fixed text.
func Problem(title, cause string) Notice {
	return Notice{Key: "problem", Title: title, Body: view.Line(cause, bodyWidth), Generic: title + ". The askhook menu says more."}
}

// forQuestion returns the notice for a question that was asked alone.
func forQuestion(q openapi.Question) Notice {
	open := view.Action{Verb: view.Open, QuestionID: q.ID}
	n := Notice{Title: "Question", Generic: "An agent has a question.", Default: open, Sticky: true}
	if q.Kind == openapi.KindApproval {
		n.Title, n.Generic = "Approval needed", "An agent needs your approval."
	}
	n.Title = view.Titled(view.Source(q.Agent, q.Cwd), n.Title)

	detail, wholeDetail := view.Quote(q.Detail, uncutWidth, 1)
	_, wholeQuestion := view.Wrap(q.Question, uncutWidth, 1)
	lines := append([]string{view.Line(q.Question, bodyWidth)}, detail...)
	labels := view.Labels(q, buttonWidth)

	switch {
	case q.TerminalOnly:
		lines = append(lines, "Answer this in the agent’s terminal.")
	case q.Kind == openapi.KindApproval:
		n.Buttons = choiceButtons(q, labels)
		if allow := slices.Index(labels, openapi.Allow); allow >= 0 && (!wholeQuestion || !wholeDetail) {
			n.Buttons[allow] = Button{view.LabelReview, open}
		}
	case q.MultiSelect || len(labels) < len(q.Choices):
		n.Buttons = []Button{{view.LabelChoose, open}}
	default:
		n.Buttons = choiceButtons(q, labels)
		if len(n.Buttons) < maxButtons {
			n.Buttons = append(n.Buttons, Button{view.LabelType, view.Action{Verb: view.Type, QuestionID: q.ID}})
		}
	}
	if q.Kind != openapi.KindApproval && len(labels) > 0 {
		lines = slices.Insert(lines, 1+len(detail), strings.Join(labels, "  ·  ")) // Not every daemon draws buttons.
	}
	n.Body = strings.Join(lines, "\n")
	return n
}

func choiceButtons(q openapi.Question, labels []string) []Button {
	buttons := make([]Button, len(labels))
	for i, label := range labels {
		buttons[i] = Button{label, view.Action{Verb: view.Choose, QuestionID: q.ID, Choice: i}}
	}
	return buttons
}

// forGroup returns the one notice for what is left of questions asked together.
func forGroup(questions []openapi.Question) Notice {
	first := questions[0]
	open := view.Action{Verb: view.Open, QuestionID: first.ID}
	n := Notice{
		Title:   view.Titled(view.Source(first.Agent, first.Cwd), view.Waiting(len(questions))),
		Body:    list(questions, func(q openapi.Question) string { return q.Question }),
		Generic: "An agent has questions.",
		Default: open,
		Sticky:  true,
	}
	if first.TerminalOnly {
		n.Body += "\nAnswer these in the agent’s terminal."
	} else {
		n.Buttons = []Button{{"Answer…", open}}
	}
	return n
}

// forBurst returns the one notice for many questions that came at once.
func forBurst(questions []openapi.Question) Notice {
	inbox := view.Action{Verb: view.Open}
	return Notice{
		Title:   view.Waiting(len(questions)),
		Body:    list(questions, func(q openapi.Question) string { return view.Titled(view.Source(q.Agent, q.Cwd), q.Question) }),
		Generic: view.Waiting(len(questions)) + ".",
		Default: inbox,
		Buttons: []Button{{"Open the inbox", inbox}},
		Sticky:  true,
	}
}

func list(questions []openapi.Question, line func(openapi.Question) string) string {
	const most = 4
	var lines []string
	for _, q := range questions[:min(len(questions), most)] {
		lines = append(lines, "• "+view.Line(line(q), uncutWidth))
	}
	if len(questions) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(questions)-most))
	}
	return strings.Join(lines, "\n")
}

// formatDuration writes a duration as "45s", "2m 5s" or "1h 30m".
func formatDuration(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", cmp.Or(seconds, 1))
	case seconds < 3600:
		return fmt.Sprintf("%dm %ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh %dm", seconds/3600, seconds%3600/60)
}

// Package prompt holds what the menu and the notifications share: how a
// question is worded, and what a person can do about it.
package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// A Verb is something that a person can ask the companion to do.
type Verb int

// The verbs. The zero Verb does nothing.
const (
	Choose    Verb = iota + 1 // answer with one choice
	Tick                      // tick or untick one choice of a multi-select
	Send                      // answer with the ticked choices
	Type                      // answer with free text
	Dismiss                   // cancel the question
	Open                      // open the question's page, or the inbox
	PauseHour                 // show no notifications for an hour
	Pause                     // show none until resumed
	Resume
	Quit
)

// An Action is the meaning of a menu item or of a notification's button.
type Action struct {
	Verb       Verb
	QuestionID string
	Choice     int // an index into the question's choices
}

// The companion's own labels, where they stand beside an agent's choices.
const (
	LabelSend    = "Send"
	LabelType    = "Type an answer…"
	LabelOpen    = "Open in the browser"
	LabelReview  = "Review…"
	LabelChoose  = "Choose…"
	LabelDismiss = "Dismiss"
)

// Labels returns a label of at most width columns for each of a question's
// choices. It returns nil if two of them would look the same.
func Labels(q openapi.Question, width int) []string {
	var labels, looks []string
	for _, choice := range q.Choices {
		label := bothEnds(choice, width)
		if slices.Contains([]string{LabelSend, LabelType, LabelOpen, LabelReview, LabelChoose, LabelDismiss}, look(label)) {
			label = "“" + label + "”"
		}
		if slices.Contains(looks, look(label)) {
			return nil
		}
		labels, looks = append(labels, label), append(looks, look(label))
	}
	return labels
}

// Source names an agent and its project, as in "Claude Code · shop". It is
// empty if neither is known.
func Source(agent, cwd string) string {
	names := map[string]string{"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "hermes": "Hermes"}
	// The agent may run on another system, with the other kind of slash.
	folder := strings.TrimRight(cwd, `/\`)
	folder = folder[strings.LastIndexAny(folder, `/\`)+1:]

	parts := []string{Line(cmp.Or(names[agent], agent), 16), Line(folder, 20)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Titled puts a source, if there is one, before some text.
func Titled(source, text string) string {
	if source == "" {
		return text
	}
	return source + ": " + text
}

// Group returns a key that questions asked together share, and no others.
func Group(q openapi.Question) string {
	if q.Group == "" {
		return q.ID
	}
	return fmt.Sprintf("%q %q", q.SessionID, q.Group)
}

// Is returns a test for the question with an id.
func Is(id string) func(openapi.Question) bool {
	return func(q openapi.Question) bool { return q.ID == id }
}

// HasCompany reports whether another question of q's group is pending.
func HasCompany(q openapi.Question, pending []openapi.Question) bool {
	return q.Group != "" && slices.ContainsFunc(pending, func(other openapi.Question) bool {
		return other.ID != q.ID && other.Group == q.Group && other.SessionID == q.SessionID
	})
}

// Waiting words a number of questions, as in "2 questions are waiting".
func Waiting(n int) string {
	if n == 1 {
		return "1 question is waiting"
	}
	return fmt.Sprintf("%d questions are waiting", n)
}

package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/openapi/catalog"
)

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
	var labels, appearances []string
	for _, choice := range q.Choices {
		label := cutMiddle(choice, width)
		if slices.Contains([]string{LabelSend, LabelType, LabelOpen, LabelReview, LabelChoose, LabelDismiss}, withoutInvisible(label)) {
			label = "“" + label + "”"
		}
		if slices.Contains(appearances, withoutInvisible(label)) {
			return nil
		}
		labels, appearances = append(labels, label), append(appearances, withoutInvisible(label))
	}
	return labels
}

// Source names an agent and its project, as in "Claude Code · shop". It is
// empty if neither is known.
func Source(agent, cwd string) string {
	parts := []string{Line(catalog.Title(agent), 16), Line(catalog.Project(cwd), 20)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Titled puts a source, if there is one, before some text.
func Titled(source, text string) string {
	if source == "" {
		return text
	}
	return source + ": " + text
}

// Waiting words a number of questions, as in "2 questions are waiting".
func Waiting(n int) string {
	if n == 1 {
		return "1 question is waiting"
	}
	return fmt.Sprintf("%d questions are waiting", n)
}

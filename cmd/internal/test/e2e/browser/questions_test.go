//go:build e2e

package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func question(text string, choices ...string) openapi.NewQuestion {
	list, _ := json.Marshal(choices)
	return openapi.NewQuestion{Question: text, Choices: list, Agent: "claude", Cwd: "/home/dev/shop", SessionID: "7f3c9a52"}
}

func approval(detail string) openapi.NewQuestion {
	q := question("Run this command?")
	q.Kind, q.Detail = openapi.KindApproval, detail
	return q
}

// longApproval is several screens tall.
func longApproval(title string) openapi.NewQuestion {
	q := approval(strings.Repeat("echo step\n", 120))
	q.Question = title
	return q
}

func plan(text string) openapi.NewQuestion {
	q := approval(text)
	q.Question = "Go ahead with this plan?"
	return q
}

func edit(file, diff string) openapi.NewQuestion {
	q := approval(diff)
	q.Question = "Edit " + file + "?"
	return q
}

func inGroup(q openapi.NewQuestion) openapi.NewQuestion {
	q.Group = "together"
	return q
}

// field and card are the selectors of a question, and of the form that holds it.
func field(q openapi.Question) string { return fmt.Sprintf(`[data-id=%q] `, q.ID) }
func card(q openapi.Question) string  { return fmt.Sprintf(`.card:has(%s) `, field(q)) }

func awaitSettled(t *testing.T, service *rig.Service, q openapi.Question) openapi.Question {
	t.Helper()
	rig.Eventually(t, q.Question+" to be settled", func() bool {
		q = service.Question(q.ID)
		return q.Status != openapi.QuestionPending
	})
	return q
}

func checkAnswer(t *testing.T, service *rig.Service, q openapi.Question, text string, choices ...string) {
	t.Helper()
	q = awaitSettled(t, service, q)
	if q.Answer == nil || q.Answer.Text != text || !slices.Equal(q.Answer.Choices, choices) {
		t.Errorf("%.40q is %s with %+v, want the choices %q and the text %q", q.Question, q.Status, q.Answer, choices, text)
	}
}

func checkPending(t *testing.T, service *rig.Service, q openapi.Question) {
	t.Helper()
	if q = service.Question(q.ID); q.Status != openapi.QuestionPending {
		t.Errorf("%q is %s with %+v, want it pending", q.Question, q.Status, q.Answer)
	}
}

package engine

import (
	"encoding/json"
	"slices"

	"github.com/askhook/askhook/agent/bridge/internal/adapter"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/openapi/display"
)

// The service's limits, in characters.
const (
	maxQuestion = 8000
	maxChoice   = 1000
)

// fitToLimits shortens questions for the service, and reports whether they
// are all still whole. One that is not must not be answerable: nobody can
// approve, or choose, what they were not shown.
func fitToLimits(questions []openapi.NewQuestion) (_ []openapi.NewQuestion, whole bool) {
	whole = true
	fit := func(text *string, limit int) {
		short := shorten(*text, limit)
		*text, whole = short, whole && short == *text
	}
	for i := range questions {
		q := &questions[i]
		fit(&q.Question, maxQuestion)
		fit(&q.Detail, adapter.MaxDetail)
		labels, descriptions, err := openapi.ParseChoices(q.Choices)
		if err != nil || labels == nil {
			continue // Asking reports the error.
		}
		whole = whole && offersAll(labels, q.Choices)
		choices := make([]map[string]string, len(labels))
		for j := range labels {
			fit(&labels[j], maxChoice)
			fit(&descriptions[j], maxChoice)
			choices[j] = map[string]string{"label": labels[j], "description": descriptions[j]}
		}
		q.Choices, _ = json.Marshal(choices) // Strings always encode.
	}
	return questions, whole
}

// offersAll reports whether labels has each choice of the list. It lacks those past the fourth.
func offersAll(labels []string, list json.RawMessage) bool {
	for _, item := range adapter.Lenient[[]json.RawMessage](list) {
		alone, _, _ := openapi.ParseChoices([]byte("[" + string(item) + "]"))
		if len(alone) > 0 && !slices.Contains(labels, alone[0]) {
			return false
		}
	}
	return true
}

func shorten(text string, limit int) string {
	return display.Cut(text, limit, display.Characters, "… [cut short]")
}

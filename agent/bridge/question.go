package bridge

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/openapi"
)

// The service's limits, in characters.
const (
	maxQuestion = 8000
	maxChoice   = 1000
	maxDetail   = 100_000
)

// An askedQuestion is one question in the input of any agent's ask tool.
type askedQuestion struct {
	Question    string          `json:"question"`
	Title       string          `json:"title"`
	Type        string          `json:"type"`
	Options     json.RawMessage `json:"options"`
	Choices     json.RawMessage `json:"choices"`
	MultiSelect bool            `json:"multiSelect"`
	Multi       bool            `json:"multi_select"`
}

// askedIn reads a tool's input, which is a list of questions or is one itself.
func askedIn(input json.RawMessage) []askedQuestion {
	if list := fields[struct{ Questions []askedQuestion }](input).Questions; len(list) > 0 {
		return list
	}
	if one := fields[askedQuestion](input); one.Question != "" {
		return []askedQuestion{one}
	}
	return nil
}

func (q askedQuestion) request() openapi.NewQuestion {
	request := openapi.NewQuestion{Question: cmp.Or(q.Question, q.Title), Choices: q.Options, MultiSelect: q.MultiSelect || q.Multi}
	switch {
	case q.Type == "yesno":
		request.Choices = json.RawMessage(`["Yes", "No"]`)
	case q.Choices != nil:
		request.Choices = q.Choices
	}
	return request
}

func questionsIn(input json.RawMessage) []openapi.NewQuestion {
	var questions []openapi.NewQuestion
	for _, asked := range askedIn(input) {
		questions = append(questions, asked.request())
	}
	return questions
}

// fitAll shortens questions to the service's limits, and reports whether they
// are all still whole. One that is not must not be answerable: nobody can
// approve, or choose, what they were not shown.
func fitAll(questions []openapi.NewQuestion) (_ []openapi.NewQuestion, whole bool) {
	whole = true
	fit := func(text *string, limit int) {
		short := shorten(*text, limit)
		*text, whole = short, whole && short == *text
	}
	for i := range questions {
		q := &questions[i]
		fit(&q.Question, maxQuestion)
		fit(&q.Detail, maxDetail)
		labels, descriptions, err := clarify.Choices(q.Choices)
		if err != nil || labels == nil {
			continue // Asking reports the error.
		}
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

// shorten cuts text to limit characters, the last of which show that it was cut.
func shorten(text string, limit int) string {
	const marker = "… [cut short]"
	count, keep := 0, 0
	for offset := range text {
		if count == limit-len([]rune(marker)) {
			keep = offset
		}
		if count++; count > limit {
			return text[:keep] + marker
		}
	}
	return text
}

// isOurTool reports whether a tool is one of askhook's own MCP server, which
// raises its own prompt.
func isOurTool(name string) bool {
	return strings.HasPrefix(name, "mcp__askhook__clarify")
}

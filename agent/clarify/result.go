package clarify

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// A Result is a question as it stood when the wait ended. An answer from the
// terminal reads as answered here, though the service records it as cancelled.
type Result openapi.Question

// Responses returns the chosen labels and then any free text. It is nil unless
// the question was answered. An approval's reason is left out.
func (r Result) Responses() []string {
	if r.Status != openapi.QuestionAnswered || r.Answer == nil {
		return nil
	}
	responses := slices.Clone(r.Answer.Choices)
	if r.Answer.Text != "" && r.Kind != openapi.KindApproval {
		responses = append(responses, r.Answer.Text)
	}
	return responses
}

// Allowed reports whether this is an approval that someone answered with Allow.
func (r Result) Allowed() bool {
	return r.Kind == openapi.KindApproval && slices.Equal(r.Responses(), []string{openapi.Allow})
}

// MarshalJSON gives id, question, choices_offered, status and user_response.
// The last is a string, a list for multi-select, or null with no answer.
func (r Result) MarshalJSON() ([]byte, error) {
	var response any
	if responses := r.Responses(); responses != nil && r.MultiSelect {
		response = responses
	} else if responses != nil {
		response = strings.Join(responses, "\n")
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		ID             string                 `json:"id"`
		Question       string                 `json:"question"`
		ChoicesOffered []string               `json:"choices_offered"`
		Status         openapi.QuestionStatus `json:"status"`
		UserResponse   any                    `json:"user_response"`
	}{r.ID, r.Question, r.Choices, r.Status, response})
	return bytes.TrimSpace(encoded.Bytes()), err
}

// Advice tells a model what a question with no answer means. It never says to
// go ahead. It is empty once the question is answered.
func (r Result) Advice() string {
	const stop = " That is not an answer. Do not guess one or act on any of the choices: stop, and say what you need from the user."
	switch r.Status {
	case openapi.QuestionAnswered:
		return ""
	case openapi.QuestionPending:
		return "The user has not answered yet. Do not guess an answer."
	case openapi.QuestionExpired:
		return "The question expired." + stop
	}
	return "The question was cancelled." + stop
}

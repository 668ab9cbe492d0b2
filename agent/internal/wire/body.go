// Package wire shapes the agent side's requests so that any release of the service takes them.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// unknownFieldMessage starts the message with which a service refuses a field
// that it does not know. Its code and status are those of a bad value.
const unknownFieldMessage = "is not a field of this request"

// A Body is the JSON object of a request, which may be sent more than once.
type Body struct {
	fields    map[string]json.RawMessage
	essential []string
}

// NewBody encodes a request. The essential fields are those without which it would mean something else.
func NewBody(request any, essential ...string) (*Body, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	body := &Body{essential: essential}
	return body, json.Unmarshal(encoded, &body.fields)
}

// Send calls post with the body. If an older service refuses a field as unknown,
// Send logs that, leaves the field out for good and calls post again. It returns
// any other error, and the refusal of an essential field.
func (b *Body) Send(log *slog.Logger, post func(io.Reader) error) error {
	for {
		encoded, _ := json.Marshal(b.fields) // They were decoded from JSON.
		err := post(bytes.NewReader(encoded))
		field := unknownField(err)
		if _, sent := b.fields[field]; !sent || slices.Contains(b.essential, field) {
			return err
		}
		log.Warn("the service does not know a field, so it is left out: upgrade the service", "field", field)
		delete(b.fields, field)
	}
}

// unknownField returns the field that err refuses as unknown, or "". A service names one at a time.
func unknownField(err error) string {
	problem, ok := errors.AsType[*openapi.Problem](err)
	if !ok || problem.Status != http.StatusUnprocessableEntity || len(problem.Errors) != 1 {
		return ""
	}
	if refused := problem.Errors[0]; strings.HasPrefix(refused.Message, unknownFieldMessage) {
		return refused.Field
	}
	return ""
}

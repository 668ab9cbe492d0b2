package clarify

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// unreachable reports whether a request was never sent: the dial failed, or the
// client's own transport returned an error without dialling.
func unreachable(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "dial"
	}
	_, refused := errors.AsType[*openapi.Problem](err)
	_, sent := errors.AsType[*url.Error](err)
	return !refused && !sent && !errors.Is(err, io.ErrUnexpectedEOF)
}

// malformed reports whether the fault lies in the question itself.
func malformed(err error) bool {
	problem, ok := errors.AsType[*openapi.Problem](err)
	if !ok || openapi.Transient(err) {
		return false
	}
	switch problem.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// dropRejectedFields removes the fields that err complains of and that the question
// can do without. It reports whether there were any.
func (p *askRequest) dropRejectedFields(err error) (dropped bool) {
	problem, ok := errors.AsType[*openapi.Problem](err)
	if !ok || problem.Status != http.StatusUnprocessableEntity {
		return false
	}
	for _, rejected := range problem.Errors {
		if _, sent := p.fields[rejected.Field]; sent && p.canDrop(rejected) {
			delete(p.fields, rejected.Field)
			dropped = true
		}
	}
	return dropped
}

func (p *askRequest) canDrop(rejected openapi.FieldError) bool {
	unknown := strings.Contains(rejected.Message, "known") // The service does not know the field, as opposed to its value being bad.
	switch rejected.Field {
	case "question", "kind", "terminal_only": // Without one of these, an answer would mean something else.
		return false
	case "detail": // Nobody may be asked to allow what they are not shown.
		return unknown && p.kind != openapi.KindApproval
	case "choices", "timeout_seconds":
		return unknown
	}
	return true
}

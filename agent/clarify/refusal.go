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

// transient reports whether the same request may work later. A proxy's own
// error page counts, since it shows while the service restarts.
func transient(err error) bool {
	problem, ok := errors.AsType[*openapi.Problem](err)
	return !ok || problem.Status >= http.StatusInternalServerError || problem.Code == "unexpected_reply"
}

// absent reports whether nothing took the connection, or the client knew better
// than to try.
func absent(err error) bool {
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
	if !ok || transient(err) {
		return false
	}
	switch problem.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// dropRefused removes the fields that err complains of and that the question
// can do without. It reports whether there were any.
func (p *posting) dropRefused(err error) (dropped bool) {
	problem, ok := errors.AsType[*openapi.Problem](err)
	if !ok || problem.Status != http.StatusUnprocessableEntity {
		return false
	}
	for _, refusal := range problem.Errors {
		if _, sent := p.fields[refusal.Field]; sent && p.canDrop(refusal) {
			delete(p.fields, refusal.Field)
			dropped = true
		}
	}
	return dropped
}

func (p *posting) canDrop(refusal openapi.FieldError) bool {
	unknown := strings.Contains(refusal.Message, "known") // and not merely a bad value
	switch refusal.Field {
	case "question", "kind", "terminal_only": // each decides what an answer would mean
		return false
	case "detail": // Allow is only ever offered beside the whole of it
		return unknown && p.kind != openapi.KindApproval
	case "choices", "timeout_seconds":
		return unknown
	}
	return true
}

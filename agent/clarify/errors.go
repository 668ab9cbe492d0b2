package clarify

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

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

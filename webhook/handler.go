package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// maxBodyBytes leaves room for the largest request that the service accepts,
// even if every character of it is sent as a six-byte escape.
const maxBodyBytes = 8 << 20

// Handler returns a receiver of webhooks in the standard format. It calls
// receive, possibly from several goroutines, only for an event signed with
// secret, and replies 204 if that returns nil. An error becomes a 500 without
// the error's text, so that the service tries again. A bad signature is a 401.
func Handler(secret string, receive func(context.Context, Event) error) http.Handler {
	_, badSecret := ParseSecret(secret)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "A webhook is a POST.", http.StatusMethodNotAllowed)
			return
		}
		if badSecret != nil {
			http.Error(w, "The receiver is set up wrongly: "+badSecret.Error()+".", http.StatusInternalServerError)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		var event Event
		switch {
		case tooLarge:
			http.Error(w, "The body is too large.", http.StatusRequestEntityTooLarge)
		case err != nil:
			http.Error(w, "The body broke off.", http.StatusBadRequest)
		case Verify(secret, r.Header, body) != nil:
			http.Error(w, "The signature does not verify. Check the secret and both clocks.", http.StatusUnauthorized)
		case json.Unmarshal(body, &event) != nil || event.Type == "":
			http.Error(w, "The body is not an event. Set the endpoint's format to standard.", http.StatusBadRequest)
		case receive(r.Context(), event) != nil:
			http.Error(w, "The receiver could not handle the event.", http.StatusInternalServerError)
		default:
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

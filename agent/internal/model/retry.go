package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/askhook/askhook/openapi/display"
)

const (
	maxAttempts      = 5
	firstBackoff     = 500 * time.Millisecond
	maxRetryAfter    = time.Minute
	maxServerMessage = 500
)

// A failure is one attempt that gave no reply.
type failure struct {
	cause      string
	advice     string
	transient  bool
	retryAfter time.Duration
}

// nextTry is the retry policy. Jitter is between 0 and 1.
func nextTry(f failure, attempt int, jitter float64) (wait time.Duration, again bool) {
	if !f.transient || attempt >= maxAttempts {
		return 0, false
	}
	backoff := time.Duration(float64(firstBackoff<<(attempt-1)) * (0.8 + 0.4*jitter))
	return max(backoff, min(f.retryAfter, maxRetryAfter)), true
}

func (f failure) final(attempts int) error {
	if attempts > 1 {
		return fmt.Errorf("%s (tried %d times). %s", f.cause, attempts, f.advice)
	}
	return fmt.Errorf("%s. %s", f.cause, f.advice)
}

func (c Client) classify(err error, e *exchange) failure {
	const later = "The conversation is kept, so try again later"
	if request, ok := errors.AsType[*url.Error](err); ok {
		return failure{cause: fmt.Sprintf("cannot reach the model: %v", request.Err), advice: "Check that it runs, and check model.base_url", transient: true}
	}
	switch contentType := e.header.Get("Content-Type"); {
	case e.status == 0:
		return failure{cause: err.Error(), advice: "Check model.name and model.base_url"}
	case e.status >= http.StatusBadRequest:
	case strings.Contains(contentType, "html") || strings.Contains(contentType, "/json"):
		return failure{cause: "the model's server replied with " + contentType + " and not with a stream", advice: "Check model.base_url, which usually ends in /v1"}
	case errors.Is(err, io.EOF):
		return failure{cause: "the model's reply broke off", advice: later, transient: true}
	default:
		return failure{cause: "the model's reply broke off: " + c.serverMessage(err), advice: later, transient: true}
	}

	f := failure{cause: strings.TrimSuffix(fmt.Sprintf("the model replied %d %s: %s", e.status, http.StatusText(e.status), c.serverMessage(err)), ": ")}
	switch {
	case e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout || e.status >= http.StatusInternalServerError:
		f.advice, f.transient, f.retryAfter = later, true, parseRetryAfter(e.header.Get("Retry-After"))
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		f.advice = "Put a valid key in " + cmp.Or(c.KeyEnv, "a variable") + ", which model.api_key_env names"
	case e.status == http.StatusNotFound:
		f.advice = "Check model.name, and model.base_url, which usually ends in /v1"
	case lacksReasoning(err):
		f.advice = "The conversation has tool calls that were made without this model's reasoning, as by another model. Start another with /new"
	default:
		f.advice = "Check that the model can call tools. If the conversation has outgrown it, start another with /new"
	}
	return f
}

// lacksReasoning reports whether a server's refusal names a field that it needs back.
func lacksReasoning(err error) bool {
	body, _ := errors.AsType[refusal](err)
	text := string(body)
	return strings.Contains(text, "thought_signature") || (strings.Contains(text, "reasoning_content") && strings.Contains(text, "thinking"))
}

// serverMessage returns the server's error text, shortened and with the API key hidden.
func (c Client) serverMessage(err error) string {
	text := err.Error()
	if key := c.key(); len(key) >= 8 { // a shorter one is a placeholder, and may be a word
		text = strings.ReplaceAll(text, key, "[hidden]")
	}
	text = strings.Join(strings.Fields(text), " ")
	return strings.TrimRight(display.Head(strings.ToValidUTF8(text, ""), maxServerMessage, utf8.RuneLen), ".")
}

func parseRetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

package openapi_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/askhook/askhook/openapi"
)

func TestRetryStopsAtSuccessOrARefusal(t *testing.T) {
	refusal := &openapi.Problem{Status: 409, Code: "already_answered"}
	transient := []error{io.EOF, &openapi.Problem{Status: 503, Code: "unavailable"}, &openapi.Problem{Status: 404, Code: "unexpected_reply"}}
	for _, last := range []error{nil, refusal} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			err := openapi.Retry(t.Context(), func(context.Context) error {
				if calls++; calls <= len(transient) {
					return transient[calls-1]
				}
				return last
			})
			if !errors.Is(err, last) || calls != len(transient)+1 {
				t.Errorf("Retry = %v after %d calls, want %v after %d", err, calls, last, len(transient)+1)
			}
		})
	}
}

func TestRetryReturnsTheLastErrorWhenTimeIsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		calls := 0
		err := openapi.Retry(ctx, func(context.Context) error { calls++; return io.EOF })
		// At 0, 0.1, 0.3, 0.7 and 1.5 s, then each second.
		if !errors.Is(err, io.EOF) || calls != 8 {
			t.Errorf("Retry = %v after %d calls, want EOF after 8", err, calls)
		}
	})
}

package agent

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/askhook/askhook/openapi"
)

func TestAnAllowMeantForOneApprovalCannotSettleTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		responder := &terminalResponder{show: func(openapi.Question) {}}
		settledElsewhere, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := responder.ask(settledElsewhere, openapi.Question{ID: "first", Kind: openapi.KindApproval}); err == nil {
			t.Fatal("the first approval got an answer")
		}
		go responder.ask(t.Context(), openapi.Question{ID: "second", Kind: openapi.KindApproval}) //nolint:errcheck // answer reports the outcome.
		synctest.Wait()

		allow := openapi.NewAnswer{Choices: []string{openapi.Allow}}
		if taken, err := responder.answer(t.Context(), "second", allow); taken || err == nil {
			t.Errorf("at once: taken = %v, error = %v", taken, err)
		}
		time.Sleep(allowCooldown)
		if taken, err := responder.answer(t.Context(), "second", allow); !taken || err != nil {
			t.Errorf("after time to read: taken = %v, error = %v", taken, err)
		}
	})
}

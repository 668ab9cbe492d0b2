package bridge

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/askhook/askhook/agent/bridge/internal/claude"
)

// A slowPayload decodes as a large one does on a busy machine.
type slowPayload struct{ claude.Payload }

func (p *slowPayload) UnmarshalJSON(text []byte) error {
	time.Sleep(time.Minute)
	return json.Unmarshal(text, &p.Payload)
}

func TestOnlyTheWaitForInputCountsTowardsTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if err := readPayload(strings.NewReader("\uFEFF"+`{"hook_event_name": "Stop"}`), new(slowPayload)); err != nil {
			t.Errorf("a payload that was slow to decode: %v", err)
		}
		silent, writer := io.Pipe()
		defer writer.Close()
		started := time.Now()
		if err := readPayload(silent, new(claude.Payload)); err == nil || time.Since(started) != time.Second {
			t.Errorf("an input that stays open: %v after %s, want an error after a second", err, time.Since(started))
		}
	})
}

package bridge_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/bridge"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
)

// With nobody to ask and no gate, no input may panic, wait, print a reply or
// write outside the sessions folder.
func FuzzHandle(f *testing.F) {
	agents := []string{"claude", "codex", "gemini", "hermes"}
	for i, agent := range agents {
		files, err := filepath.Glob(filepath.Join("testdata", agent, "*.json"))
		if err != nil || len(files) == 0 {
			f.Fatalf("no payloads of %s: %v", agent, err)
		}
		for _, file := range files {
			var payload bytes.Buffer
			if text, err := os.ReadFile(file); err != nil || json.Compact(&payload, text) != nil {
				f.Fatalf("cannot read %s: %v", file, err)
			}
			f.Add(uint8(i), payload.Bytes())
		}
	}
	f.Add(uint8(0), []byte(`{"hook_event_name": "PreToolUse", "session_id": "../../x", "tool_use_id": "../y"}`))
	f.Add(uint8(1), []byte(`{"hook_event_name": "askhook.await", "askhook_awaited": [{"id": "x", "mark": "../../y"}]}`))
	f.Setenv("ASKHOOK_VERIFY_ON_STOP", "off")

	f.Fuzz(func(t *testing.T, agent uint8, payload []byte) {
		home := t.TempDir()
		config := bridge.Config{
			Hooks:    hooks.Config{Logger: slog.New(slog.DiscardHandler)},
			Verify:   verify.Settings{MaxNudges: 3},
			Sessions: filepath.Join(home, "sessions"),
		}
		var output bytes.Buffer
		err := bridge.Handle(t.Context(), config, agents[int(agent)%len(agents)], bytes.NewReader(payload), &output)
		if err != nil && strings.HasPrefix(err.Error(), "panic") {
			t.Fatal(err)
		}
		if output.Len() > 0 {
			t.Errorf("it replied %s", &output)
		}
		if written, _ := os.ReadDir(home); len(written) > 1 || len(written) == 1 && written[0].Name() != "sessions" {
			t.Errorf("it wrote %v", written)
		}
	})
}

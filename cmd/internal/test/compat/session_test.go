//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// upgrade makes this checkout's hook take over in the middle of a session. It
// first deletes the session's files that match lose, to show that a check can fail.
func (p *replay) upgrade(lose string) {
	if lose != "" {
		for _, path := range rig.Must(filepath.Glob(p.service.Path("sessions", lose)))(p) {
			rig.Check(p, os.RemoveAll(path))
		}
	}
	p.hook = []string{rig.Askhook(p), "hook"}
}

// ledgerBreaks has the released hook record an edit, a failed check and one
// nudge, and lists what the current hook does not know of them.
func ledgerBreaks(t *testing.T, r release, lose string) (breaks []string) {
	p := newReplay(t, r, rig.Serve(t), "claude", r.askhook, "hook")
	defer p.wantEmptyLog()
	p.service.Write("config.yaml", "agent: {verify_on_stop: true}\n")
	p.send("session-start", "user-prompt", "post-tool-edit")
	failedCheck := decode[map[string]any](t, p.payload("post-tool-failure-bash"))
	failedCheck["tool_input"] = map[string]string{"command": "go test ./cart"}
	p.start(encode(t, failedCheck)).Wait().OK()
	wantIn(t, p.send("stop"), `"block"`)

	p.upgrade(lose)
	if reply := p.send("stop"); !strings.Contains(reply, "go test ./cart") {
		breaks = append(breaks, "the failed check is forgotten: "+reply)
	}
	if reply := p.send("stop"); strings.Contains(reply, `"block"`) { // A turn is sent back twice at most.
		breaks = append(breaks, "the first nudge is forgotten")
	}
	if end := p.events(openapi.TypeTurnEnd); !strings.Contains(end, "main.go") {
		breaks = append(breaks, "the edit is forgotten: "+end)
	}
	return breaks
}

func TestLedger(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		wantBreaks(t, ledgerBreaks(t, r, ""))
		t.Run("can fail", func(t *testing.T) {
			wantBreaks(t, ledgerBreaks(t, r, "*.ledger.jsonl"), "failed check is forgotten", "edit is forgotten")
		})
	})
}

// stateBreaks has the released hook begin a turn and open a question, and lists
// what the current hook cannot finish.
func stateBreaks(t *testing.T, r release, s script, lose string) (breaks []string) {
	p := newReplay(t, r, rig.Serve(t), s.agent, r.askhook, "hook")
	defer p.wantEmptyLog()
	p.send(s.start...)
	p.send(s.ask...)

	p.upgrade(lose)
	p.send(s.answered...)
	if len(pendingQuestions(t, p.service)) > 0 {
		breaks = append(breaks, "the open question is forgotten")
	}
	p.send(s.finish...)
	type turnEnd struct {
		DurationMS int `json:"duration_ms"`
	}
	if decode[turnEnd](t, p.events(openapi.TypeTurnEnd)).DurationMS == 0 {
		breaks = append(breaks, "the turn's start is forgotten")
	}
	return breaks
}

func TestSessionState(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for _, s := range scripts {
			t.Run(s.agent, func(t *testing.T) { wantBreaks(t, stateBreaks(t, r, s, "")) })
		}
		t.Run("can fail", func(t *testing.T) {
			wantBreaks(t, stateBreaks(t, r, scripts[1], "*.bridge"), "open question is forgotten", "start is forgotten")
		})
	})
}

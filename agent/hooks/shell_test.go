//go:build unix

package hooks

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shellGate(t *testing.T, script string, timeout time.Duration) (registry *Registry, log *logBuffer, event Verify) {
	event.Cwd = t.TempDir()
	if err := os.WriteFile(filepath.Join(event.Cwd, "hook.sh"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	registry, log = logged(Config{Shell: []ShellHook{{Event: "pre_verify", Command: "sh hook.sh", Timeout: timeout}}})
	return registry, log, event
}

func TestAShellHookReadsTheHermesShape(t *testing.T) {
	registry, _, event := shellGate(t, "cat > input", 0)
	event.SessionID, event.FinalResponse, event.ChangedPaths = "s1", "a && b", []string{"x.go"}
	registry.PreVerify(t.Context(), event)

	got, _ := os.ReadFile(filepath.Join(event.Cwd, "input"))
	want := `{"hook_event_name":"pre_verify","tool_name":null,"tool_input":null,"session_id":"s1","cwd":"` + event.Cwd + `",` +
		`"extra":{"attempt":0,"changed_paths":["x.go"],"coding":false,"final_response":"a && b","model":"","platform":""}}` + "\n"
	if string(got) != want {
		t.Errorf("input = %s\nwant    %s", got, want)
	}
}

func TestOnlyPrintedJSONIsADirective(t *testing.T) {
	const directive = `echo '{"action": "continue", "message": "Go."}'; `
	for script, want := range map[string]struct{ message, warning string }{
		directive:                   {"Go.", ""},
		directive + "exit 1":        {"Go.", "exit status 1"},
		directive + "sleep 5 &":     {"Go.", ""},
		directive + "kill -9 $$":    {"", "killed"},
		"echo hello; " + directive:  {"", "not one JSON object"},
		"echo Stop. >&2; exit 2":    {"", "exit status 2: Stop."},
		"head -c 9000000 /dev/zero": {"", "not one JSON object"},
	} {
		registry, log, event := shellGate(t, script, 0)
		event.FinalResponse = strings.Repeat("unread ", 100_000)
		if got := registry.PreVerify(t.Context(), event).Message; got != want.message {
			t.Errorf("%s: message = %q, want %q", script, got, want.message)
		}
		log.expect(t, want.warning)
	}
}

func TestAHookThatRunsOutOfTimeGivesNoDirective(t *testing.T) {
	registry, log, event := shellGate(t, `echo '{"action": "continue", "message": "Go."}'; sleep 600`, 200*time.Millisecond)
	if got := registry.PreVerify(t.Context(), event); got.Message != "" {
		t.Errorf("message = %q, want none", got.Message)
	}
	log.expect(t, "timed out after 200ms")
}

// A timeout ends the same context, but a test could not know that the children had started by then.
func TestEndingAHookEndsTheWholeProcessTree(t *testing.T) {
	registry, log, event := shellGate(t, `echo '{"action": "continue", "message": "Go."}'; (sleep 600 & bash -c 'set -m; sleep 600 & echo; wait') > alive & wait`, 0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	alive := filepath.Join(event.Cwd, "alive")
	if err := syscall.Mkfifo(alive, 0o600); err != nil {
		t.Fatal(err)
	}
	verdict := make(chan Verdict, 1)
	go func() { verdict <- registry.PreVerify(ctx, event) }()

	pipe, err := os.Open(alive)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := pipe.Read(make([]byte, 1)); err != nil {
		t.Fatalf("the children did not start: %v", err)
	}
	cancel()
	if _, err := io.ReadAll(pipe); err != nil {
		t.Errorf("a child, or one in a group of its own, lives on: %v", err)
	}
	if got := <-verdict; got.Message != "" {
		t.Errorf("message = %q, want none", got.Message)
	}
	log.expect(t, "context canceled")
}

func TestABadShellHookIsLeftOut(t *testing.T) {
	registry, log := logged(Config{Shell: []ShellHook{
		{Event: "on_clarfy", Command: "true"}, {Event: "on_clarify", Command: "echo 'a"}, {Event: "on_clarify", Command: "true", Plugin: "p"},
	}})
	if got := strings.Join(registry.Names("on_clarify"), ";"); got != "shell true (plugin p)" {
		t.Errorf("hooks = %q", got)
	}
	log.expect(t, "no such event", "no closing '")
}

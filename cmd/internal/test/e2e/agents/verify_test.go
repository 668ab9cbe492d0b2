package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

const verifyOn = "agent: {verify_on_stop: true}\n"

// An agentAtWork tells how one agent edits, runs a command and tries to finish.
type agentAtWork struct {
	name, edit, stop string
	run              func(r *replay, command string, exitCode int)
}

var agentsAtWork = []agentAtWork{
	{"claude", "post-tool-edit", "stop", func(r *replay, command string, exitCode int) {
		if exitCode == 0 {
			r.send("post-tool-bash-ok", bash(command))
		} else {
			r.send("post-tool-failure-bash", bash(command))
		}
	}},
	{"codex", "post-tool-apply-patch", "stop", func(r *replay, command string, exitCode int) {
		const line = `{"type":"event_msg","payload":{"type":"item_completed","item":{"id":%q,"exit_code":%d}}}` + "\n"
		transcript := filepath.Join(r.home.User, "rollout.jsonl")
		rig.Check(r, os.WriteFile(transcript, fmt.Appendf(nil, line+line, "call_0012", exitCode, "call_00120", 1-exitCode), 0o600))
		r.send("post-tool-bash-failed", bash(command), with{"transcript_path": transcript})
	}},
	{"gemini", "after-tool-replace", "after-agent", func(r *replay, command string, exitCode int) {
		if exitCode == 0 {
			r.send("after-tool-shell-ok", bash(command))
		} else {
			r.send("after-tool-shell-failed", bash(command))
		}
	}},
}

func TestVerifyOnStopNeedsNoService(t *testing.T) {
	for _, agent := range agentsAtWork {
		t.Run(agent.name, func(t *testing.T) {
			r := newReplay(t, agent.name)
			r.home.Write("config.yaml", verifyOn)
			r.send(agent.stop)

			r.send(agent.edit)
			agent.run(r, "go test ./... | tail", 0)
			r.expectIn(r.sentBack(agent.stop), "unverified", "main.go", "go test ./...")
			agent.run(r, "go test ./...", 3)
			r.expectIn(r.sentBack(agent.stop), "failed", "out\n", "err")
			r.send(agent.stop) // never a third time

			r.send(agent.edit)
			agent.run(r, "go test ./...", 0)
			r.send(agent.stop)
		})
	}
}

func TestARunWithNoKnownEndProvesNothing(t *testing.T) {
	gemini := func(text string) with { return with{"tool_response": with{"llmContent": text}} }
	for _, c := range []struct {
		agent   agentAtWork
		run     string
		changes with
	}{
		{agentsAtWork[0], "post-tool-bash-ok", with{"tool_input": with{"command": "go test ./...", "run_in_background": true}}},
		{agentsAtWork[0], "post-tool-bash-ok", with{"tool_response": with{"backgroundTaskId": "b1"}}},
		{agentsAtWork[0], "post-tool-bash-ok", with{"tool_response": with{"interrupted": true}}},
		{agentsAtWork[0], "post-tool-bash-ok", with{"tool_response": with{"exitMeaning": "no_match"}}},
		{agentsAtWork[0], "post-tool-failure-bash", with{"error": "Command timed out"}},
		{agentsAtWork[1], "post-tool-bash-ok", nil}, // There is no transcript.
		{agentsAtWork[2], "after-tool-shell-ok", gemini("Command moved to background (PID: 7).")},
		{agentsAtWork[2], "after-tool-shell-ok", gemini("Command was cancelled by user before it could complete.")},
		{agentsAtWork[2], "after-tool-shell-ok", gemini("Output: ok\nSignal: 9\nProcess Group PGID: 7")},
	} {
		r := newReplay(t, c.agent.name)
		r.home.Write("config.yaml", verifyOn)
		r.send(c.agent.edit)
		r.send(c.run, bash("go test ./..."), c.changes)
		r.expectIn(r.sentBack(c.agent.stop), "unverified")
	}
}

func TestAWebhookContinuesATurnThreeTimesAtMost(t *testing.T) {
	for _, agent := range agentsAtWork {
		t.Run(agent.name, func(t *testing.T) {
			r := served(t, agent.name)
			r.gate(200, `{"action": "continue", "message": "Run the tests first."}`)
			r.send(agent.stop) // A turn without edits consults nobody.

			r.send(agent.edit)
			for range 3 {
				message := r.sentBack(agent.stop)
				r.expect("the message", "Run the tests first.", message)
				if agent.name == "gemini" {
					r.send("before-agent", with{"prompt": message})
				}
			}
			r.expectEvents(openapi.TypeTurnEnd, with{})
			r.send(agent.stop)
			r.expectEvents(openapi.TypeTurnEnd, with{}, with{"outcome": "completed"})

			r.send(agent.edit)
			r.sentBack(agent.stop)
			r.expectEvents(openapi.TypePreVerify,
				with{"attempt": 0.0, "coding": true, "final_response": "Done.", "agent": agent.name}, with{"attempt": 1.0}, with{"attempt": 2.0}, with{"attempt": 0.0})
		})
	}
}

func TestTheUserHearsOfAGateThatFailed(t *testing.T) {
	r := served(t, "claude")
	r.gate(500, "")
	r.send("post-tool-edit")
	reply := decode[map[string]string](t, r.reply(r.start("stop")))
	r.expectIn(reply["systemMessage"], "not consulted")
	r.expect("the decision", "", reply["decision"])
}

func TestAHundredHooksAtOnceLoseNoEvidence(t *testing.T) {
	r := served(t, "claude")
	var hooks []*rig.Process
	var want []any
	for i := range 100 {
		path := r.file(fmt.Sprintf("%03d.go", i))
		want = append(want, path)
		hooks = append(hooks, r.start("post-tool-write", with{"tool_use_id": path, "tool_input": with{"file_path": path, "content": strings.Repeat("x", 1000)}}))
	}
	for _, hook := range hooks {
		r.expect("a reply", "", r.reply(hook))
	}
	r.send("stop")
	r.expectEvents(openapi.TypeTurnEnd, with{"changed_paths": want})
}

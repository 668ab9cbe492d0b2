//go:build agents

package live_test

import (
	"fmt"
	"testing"

	"github.com/askhook/askhook/openapi"
)

const codexSettings = `model_provider = "scripted"
check_for_update_on_startup = false
[features]
daemon_auto_start = false
daemon_updates = false
[analytics]
enabled = false
[feedback]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects.%q]
trust_level = "trusted"
`

func startCodex(t *testing.T, args ...string) *session {
	s := newSession(t)
	s.write(".codex/config.toml", fmt.Sprintf(codexSettings, s.modelURL, s.project))
	s.start("codex", []string{"SCRIPTED_KEY=dummy"}, args...)
	s.awaitScreen("Hooks need review")
	s.pressUntil("2", "Trust all to be chosen", func() bool { return s.shows("› 2.") || !s.shows("Hooks need review") })
	s.pressUntil("Enter", "the review to end", func() bool { return !s.shows("Hooks need review") })
	s.awaitScreen("Ask Codex")
	return s
}

func codexRuns(command string) step { return step{tool: "exec_command", input: object{"cmd": command}} }

func TestCodexAsyncQuestions(t *testing.T) {
	s := startCodex(t, "--sandbox", "danger-full-access")
	asks := func(title string, options ...string) step {
		return step{tool: "request_user_input_async", input: object{"questions": []object{{"title": title, "options": options}}}}
	}

	s.prompt("answer in the tray", asks("Which database?", "Postgres", "SQLite"))
	s.awaitTurn(1)
	s.tray.Click("Which database?", "SQLite")
	s.awaitHeard("My answer: SQLite")
	s.awaitTurn(2)
	s.awaitNoHook()

	s.prompt("answer in the terminal", asks("Which cache?", "Redis", "None"), codexRuns("until test -e answered; do sleep 0.2; done"))
	q := s.service.AwaitPending(1)[0]
	s.tray.Await(q.Question)
	s.press("S-Left", "to answer")
	s.pressUntil("Enter", "the answer to be taken", func() bool { return !s.shows("1. Redis") })
	s.write("project/answered", "")
	s.awaitHeard("send_user_message_question_reply>\\n[")
	s.awaitWithdrawn(q, openapi.ReasonAnsweredElsewhere)
	s.awaitNoHook()
	s.awaitTurn(3)

	s.prompt("leave this open", asks("Which port?", "80", "443"))
	q = s.service.AwaitPending(1)[0]
	s.awaitTurn(4)
	s.tray.Await(q.Question)
	s.quit("/quit")
	s.awaitWithdrawn(q, openapi.ReasonInterrupted)
	s.awaitNoHook()
}

func TestCodexNotifies(t *testing.T) {
	s := startCodex(t, "--model", "gpt-5.5", "--sandbox", "read-only", "--ask-for-approval", "on-request")

	s.prompt("ask for permission", step{tool: "exec_command", input: object{
		"cmd": "touch allowed", "sandbox_permissions": "require_escalated", "justification": "Create a file?",
	}})
	q := s.service.AwaitPending(1)[0]
	s.tray.Await(q.Question, "terminal")
	s.press("y", "Yes, proceed")
	s.awaitWithdrawn(q, openapi.ReasonAnsweredElsewhere)
	s.awaitTurn(1)

	s.prompt("ask through MCP", step{namespace: "mcp__askhook", tool: "clarify", input: throughMCP})
	s.tray.Click("Which region?", "Dublin")
	s.awaitHeard(`user_response\":\"Dublin`)
	s.awaitTurn(2)

	s.enter("/plan", func() bool { return s.shows("Plan mode") })
	s.prompt("ask while planning", step{tool: "request_user_input", input: object{"questions": []object{
		{"id": "db", "header": "Database", "question": "Which database?", "options": options("Postgres", "SQLite")},
	}}})
	q = s.service.AwaitPending(1)[0]
	s.tray.Await(q.Question, "terminal")
	s.press("Enter", "1. Postgres")
	s.awaitWithdrawn(q, openapi.ReasonAnsweredElsewhere)
}

func TestCodexFinishesOnlyWhenVerified(t *testing.T) {
	s := startCodex(t, "--model", "gpt-5.5", "--sandbox", "danger-full-access")
	s.finishesOnlyWhenVerified(func(file string) step {
		return step{tool: "apply_patch", input: "*** Begin Patch\n*** Add File: " + file + "\n+package app\n*** End Patch\n"}
	}, codexRuns)
}

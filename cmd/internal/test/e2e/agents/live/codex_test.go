//go:build agents

package live_test

import (
	"fmt"
	"slices"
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

// olderModel calls tools directly, and asks only in Plan mode.
const olderModel = "gpt-5.5"

// choose picks a numbered row of a dialog.
func (s *session) choose(number, label string) {
	s.Helper()
	s.awaitScreen(label)
	s.pressUntil(number, label+" to be selected", func() bool { return s.shows("› "+number+". "+label) || !s.shows(label) })
	s.pressUntil("Enter", label+" to be taken", func() bool { return !s.shows(label) })
}

func startCodex(t *testing.T, args ...string) *session {
	s := newSession(t)
	s.write(".codex/config.toml", fmt.Sprintf(codexSettings, s.modelURL, s.project))
	s.start("codex", []string{"SCRIPTED_KEY=dummy"}, args...)
	s.choose("2", "Trust all and continue")
	if slices.Contains(args, olderModel) {
		s.choose("2", "Use existing model")
	}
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
	s := startCodex(t, "--model", olderModel, "--sandbox", "read-only", "--ask-for-approval", "on-request")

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

	s.enter("/plan", func() bool { return s.shows("Plan mode") && !s.shows("› /plan") })
	s.prompt("ask while planning", step{tool: "request_user_input", input: object{"questions": []object{
		{"id": "db", "header": "Database", "question": "Which database?", "options": options("Postgres", "SQLite")},
	}}})
	q = s.service.AwaitPending(1)[0]
	s.tray.Await(q.Question, "terminal")
	s.press("Enter", "1. Postgres")
	s.awaitWithdrawn(q, openapi.ReasonAnsweredElsewhere)
}

func patchAdding(file string) string {
	return "*** Begin Patch\n*** Add File: " + file + "\n+package app\n*** End Patch\n"
}

// The default model calls its tools from JavaScript.
func TestCodexFinishesOnlyWhenVerified(t *testing.T) {
	calls := func(tool string, input any) step {
		return step{tool: "exec", input: "text(await tools." + tool + "(" + encode(input) + "))"}
	}
	startCodex(t, "--sandbox", "danger-full-access").finishesOnlyWhenVerified(
		func(file string) step { return calls("apply_patch", patchAdding(file)) },
		func(command string) step { return calls("exec_command", object{"cmd": command}) })
}

func TestCodexWithAnOlderModelFinishesOnlyWhenVerified(t *testing.T) {
	startCodex(t, "--model", olderModel, "--sandbox", "danger-full-access").finishesOnlyWhenVerified(
		func(file string) step { return step{tool: "apply_patch", input: patchAdding(file)} }, codexRuns)
}

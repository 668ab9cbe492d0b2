package agents_test

import (
	"os"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func (r *replay) expectAccepted(name string, hook *rig.Process) {
	r.Helper()
	r.expect("the reply", decode[with](r, captured(r, "replies", name)), decode[with](r, r.reply(hook)))
}

func TestClaudeGetsTheAnswersToTwoQuestionsAcrossARestart(t *testing.T) {
	r := served(t, "claude")
	r.send("pre-tool-ask")
	hook := r.start("permission-request-ask-multi")
	asked := r.service.AwaitPending(2)

	first := asked[0]
	r.expect("the first question",
		[]any{"Which database?", []string{"Postgres", "SQLite"}, []string{"Server database", "Embedded"}, "claude", sessionID, "claude-opus-5-6", "cli", r.project},
		[]any{first.Question, first.Choices, first.Descriptions, first.Agent, first.SessionID, first.Model, first.Platform, first.Cwd})
	if first.Group == "" || first.Group != asked[1].Group || first.ExpiresAt != nil || first.LeaseSeconds == 0 || !asked[1].MultiSelect {
		t.Errorf("want one group, no timeout, a lease and a multi-select: %+v", asked)
	}
	r.service.Answer(first.ID, openapi.NewAnswer{Text: "MariaDB, please"})
	r.service.Restart()
	r.service.Answer(asked[1].ID, choose("Auth", "Search"))
	r.expectAccepted("permission-request-answer", hook)
}

func TestClaudeGetsALabelWithACommaQuoted(t *testing.T) {
	r := served(t, "claude")
	hook := r.start("permission-request-ask-multi")
	asked := r.service.AwaitPending(2)
	r.service.Answer(asked[0].ID, choose("SQLite"))
	r.service.Answer(asked[1].ID, choose("Auth", "Billing, tax"))
	r.expectIn(r.reply(hook), `"Which features?":"Auth, \"Billing, tax\""`)
}

func TestClaudeApprovals(t *testing.T) {
	r := served(t, "claude")
	unsandboxed := with{"tool_input": with{"command": "make", "dangerouslyDisableSandbox": true}}
	switchedOff := with{"tool_input": with{"command": "make", "run_in_background": false, "sandbox": false}}
	joinsLines := with{"tool_input": with{"file_path": "run.sh", "old_string": "# check\n", "new_string": "# check"}}
	for _, c := range []struct {
		payload          string
		changes          with
		question, detail string
	}{
		{"permission-request-bash", nil, "Run this command?", "touch a.txt && sleep 3"},
		{"permission-request-bash", unsandboxed, "Run this command?", "make\ndangerouslyDisableSandbox: true"},
		{"permission-request-edit", nil, "Edit main.go?", r.file("main.go") + "\n- package main\n+ package app"},
		{"permission-request-bash", switchedOff, "Run this command?", "make\nsandbox: false"},
		{"permission-request-edit", joinsLines, "Edit run.sh?", "run.sh\n- # check\n+ # check\n\\ No line break at the end"},
		{"permission-request-mcp", nil, "Use the tool mcp__tray__clarify?", `question: "Which database?"`},
	} {
		hook := r.start(c.payload, c.changes)
		q := r.service.AwaitPending(1)[0]
		r.expect(c.payload, []any{openapi.KindApproval, c.question, c.detail}, []any{q.Kind, q.Question, q.Detail})
		r.service.Answer(q.ID, choose(openapi.Allow))
		r.expectAccepted("permission-request-allow", hook)
	}

	hook := r.start("permission-request-bash")
	r.service.Answer(r.service.AwaitPending(1)[0].ID, openapi.NewAnswer{Choices: []string{openapi.Deny}, Text: "Denied from the tray"})
	r.expectAccepted("permission-request-deny", hook)

	hook = r.start("permission-request-exit-plan")
	r.service.Answer(r.service.AwaitPending(1)[0].ID, choose(openapi.Allow))
	r.expectIn(r.reply(hook), `{"behavior":"allow","updatedInput":{}}`)
	r.expectEvents(openapi.TypeClarify)
}

func TestWhatEndsAWaitingHookInSilence(t *testing.T) {
	r := served(t, "claude")
	sends := func(name string, changes ...with) func(*rig.Process, openapi.Question) {
		return func(*rig.Process, openapi.Question) { r.send(name, changes...) }
	}
	for _, c := range []struct {
		reason string
		end    func(*rig.Process, openapi.Question)
	}{
		{openapi.ReasonAnsweredElsewhere, sends("post-tool-ask-answered-in-terminal")},
		{openapi.ReasonInterrupted, sends("interrupt")},
		{openapi.ReasonInterrupted, sends("stop")},
		{openapi.ReasonInterrupted, sends("session-end")},
		{openapi.ReasonInterrupted, func(hook *rig.Process, _ openapi.Question) { hook.Stop() }},
		{openapi.ReasonDismissed, func(_ *rig.Process, q openapi.Question) {
			rig.Must(r.service.Admin.CancelQuestionWithResponse(t.Context(), q.ID, openapi.Cancellation{}))(t)
		}},
	} {
		hook := r.start("permission-request-ask-multi")
		asked := r.service.AwaitPending(2)
		c.end(hook, asked[0])
		r.expect("the reply", "", r.reply(hook))
		r.expectCancelled(c.reason, asked...)
	}
}

func TestOnlyItsOwnCallWithdrawsAPrompt(t *testing.T) {
	r := served(t, "claude")
	twin, call := with{"tool_use_id": "twin"}, with{"tool_use_id": "call"}
	r.send("pre-tool-bash", bash("make"), twin)
	r.send("pre-tool-bash", bash("make"), call)
	hook := r.start("permission-request-bash", bash("make"))
	asked := r.service.AwaitPending(1)
	mcp := r.service.Ask(openapi.NewQuestion{Question: "From the MCP tool", SessionID: sessionID})

	r.send("post-tool-edit")
	r.send("post-tool-bash-ok", bash("make"), twin)
	r.send("stop", with{"session_id": "another"})
	r.pending(2)

	r.send("post-tool-failure-bash", bash("make, as the user amended it"), call)
	r.expect("the reply", "", r.reply(hook))
	r.expectCancelled(openapi.ReasonAnsweredElsewhere, asked...)
	r.send("stop")
	r.expect("the question left", mcp.ID, r.pending(1)[0].ID)
}

func TestMCPCallsThatDifferOnlyInTheirDescriptionKeepTheirOwnPrompts(t *testing.T) {
	r := served(t, "claude")
	issue := func(text string) with { return with{"tool_input": with{"description": text}} }
	r.send("pre-tool-mcp", issue("first"), with{"tool_use_id": "1"})
	r.send("pre-tool-mcp", issue("second"), with{"tool_use_id": "2"})
	hook := r.start("permission-request-mcp", issue("first"))
	r.service.AwaitPending(1)
	r.send("post-tool-mcp", issue("second"), with{"tool_use_id": "2"})
	r.pending(1)
	r.send("post-tool-mcp", issue("first"), with{"tool_use_id": "1"})
	r.pending(0)
	r.expect("the reply", "", r.reply(hook))
}

func TestASubagentsPromptOutlivesTheTurnAndItsTwin(t *testing.T) {
	r := served(t, "claude")
	subagent, twin, call := with{"agent_id": "a"}, with{"tool_use_id": "twin"}, with{"tool_use_id": "call"}
	r.send("pre-tool-bash", bash("make"), subagent, twin)
	r.send("pre-tool-bash", bash("make"), subagent, call)
	hook := r.start("permission-request-bash", bash("make"), subagent)
	asked := r.service.AwaitPending(1)
	r.send("stop")
	r.send("post-tool-bash-ok", bash("make"), subagent, twin)
	r.send("post-tool-bash-ok", bash("make"), with{"agent_id": "b"})
	r.pending(1)
	r.send("post-tool-bash-ok", bash("make"), subagent, call)
	r.expect("the reply", "", r.reply(hook))
	r.expectCancelled(openapi.ReasonAnsweredElsewhere, asked...)
}

func TestATerminalAnswerEndsTheHookWhileTheServiceIsDown(t *testing.T) {
	r := served(t, "claude")
	hook := r.start("permission-request-ask-multi")
	r.service.AwaitPending(2)
	r.service.Kill()
	r.send("post-tool-ask-answered-in-terminal")
	r.expect("the reply", "", r.reply(hook))
	r.service.Restart()
	r.send("stop")
	r.pending(0)
}

func TestAKilledHooksQuestionIsAbandoned(t *testing.T) {
	t.Parallel() // It waits out the lease.
	r := served(t, "claude")
	hook := r.start("permission-request-ask-single")
	asked := r.service.AwaitPending(1)
	hook.Kill()
	r.service.AwaitPending(0)
	r.expectCancelled(openapi.ReasonAbandoned, asked...)
}

func TestAHookOutlivesNoAgent(t *testing.T) {
	r := served(t, "claude")
	agent, output, err := os.Pipe()
	rig.Check(t, err)
	defer output.Close()
	cmd := r.home.Command("hook", "claude")
	cmd.Stdin, cmd.Stdout = strings.NewReader(r.payload("permission-request-bash")), output
	hook := rig.Start(t, cmd)
	asked := r.service.AwaitPending(1)
	rig.Check(t, agent.Close())
	hook.Wait().OK()
	r.expectCancelled(openapi.ReasonInterrupted, asked...)
}

func TestAPromptTooLargeToShowWholeIsNeverOfferedWithAllow(t *testing.T) {
	r := served(t, "claude")
	for _, command := range []string{strings.Repeat("가", 100_001), strings.Repeat("<", 2<<20)} {
		r.send("permission-request-bash", bash(command))
		q := r.pending(1)[0]
		if !q.TerminalOnly || !strings.HasSuffix(q.Detail, "[cut short]") {
			t.Errorf("want a terminal-only prompt that shows it was cut, got terminal_only %v", q.TerminalOnly)
		}
		if _, err := r.service.Admin.AnswerQuestionWithResponse(t.Context(), q.ID, choose(openapi.Allow)); err == nil {
			t.Error("Allow was accepted")
		}
		r.send("post-tool-bash-ok", bash(command))
		r.pending(0)
	}

	largest := strings.Repeat("가", 100_000)
	r.start("permission-request-bash", bash(largest))
	if q := r.service.AwaitPending(1)[0]; q.TerminalOnly || q.Detail != largest {
		t.Error("the largest prompt that fits is not offered whole")
	}
}

func TestOurOwnMCPToolsRaiseNoSecondPrompt(t *testing.T) {
	r := served(t, "claude")
	for _, r.agent = range []string{"claude", "codex"} {
		r.send("permission-request-mcp", with{"tool_name": "mcp__askhook__clarify"})
		r.send("permission-request-mcp", with{"tool_name": "mcp__askhook__clarify_wait"})
	}
	r.agent = "gemini"
	r.send("notification-mcp", with{"details": with{"type": "mcp", "serverName": "askhook", "toolName": "clarify"}})
	r.expectEvents(openapi.TypeApproval)
}

func TestClaudeReportsItsSessionCommandsAndTurns(t *testing.T) {
	r := served(t, "claude")
	for _, name := range []string{
		"session-start", "user-prompt-slash", "user-prompt-expansion", "post-tool-write", "pre-compact", "session-start-compact",
		"post-tool-edit", "user-prompt", "notification-idle", "stop", "user-prompt", "interrupt", "session-end",
	} {
		r.send(name)
	}
	r.expectEvents(openapi.TypeSessionStart, with{"reason": "startup", "agent": "claude", "session_id": sessionID, "cwd": r.project})
	r.expectEvents(openapi.TypePreCommand, with{"surface": "cli", "command": "deploy", "alias_used": "deploy", "args_raw": "prod", "session_key": sessionID})
	r.expectEvents(openapi.TypeTurnEnd,
		with{"outcome": "completed", "final_response": "Done.", "changed_paths": []any{r.file("main.go"), r.file("new.go")}},
		with{"outcome": "interrupted"})
	r.expectEvents(openapi.TypeSessionEnd, with{"reason": "prompt_input_exit"})
	if duration, _ := r.events(openapi.TypeTurnEnd)[0]["duration_ms"].(float64); duration <= 0 {
		t.Errorf("duration_ms = %v", duration)
	}
	r.expect("the log", "", r.log())
}

//go:build unix

package chat

import (
	"errors"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
	"github.com/askhook/askhook/openapi"
)

const key = "telegram:42"

type bot struct {
	t *testing.T
	*rig.Service
	receiver *rig.Receiver
}

func newBot(t *testing.T, model *script.Model, policy string, settings ...string) bot {
	service := newHome(t, append(settings, model.Settings(), "gateway: {workspace: '~', busy_policy: "+policy+"}")...).Serve()
	return bot{t, service, subscribe(t, service)}
}

func (b bot) try(text string) (*openapi.SendMessageResponse, error) {
	return b.Admin.SendMessageWithResponse(b.t.Context(), key, openapi.NewMessage{Text: text, Platform: "telegram"})
}

func (b bot) send(text string, want openapi.MessageReceiptStatus) openapi.MessageReceipt {
	b.t.Helper()
	receipt := *rig.Must(b.try(text))(b.t).JSON202
	equal(b.t, "the status of "+text, receipt.Status, want)
	return receipt
}

func (b bot) session() openapi.Session {
	return *rig.Must(b.Admin.GetSessionWithResponse(b.t.Context(), key))(b.t).JSON200
}

// end waits for a turn's on_turn_end, and for the session to be idle.
func (b bot) end(turn openapi.MessageReceipt) (end hooks.TurnEnd) {
	b.t.Helper()
	rig.Eventually(b.t, "the turn's end", func() bool {
		for _, event := range b.receiver.Events("on_turn_end") {
			if end = data[hooks.TurnEnd](b.t, event); end.TurnID == turn.TurnID {
				return b.session().State == openapi.SessionIdle
			}
		}
		return false
	})
	return end
}

func code(_ any, err error) string {
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return problem.Code
	}
	return "no refusal"
}

func TestTheGatewayRunsATurnAndTakesItsAnswer(t *testing.T) {
	model := script.NewModel(t, script.Call("clarify", databaseQuestion), script.Say("SQLite it is."), script.Say("Yes."), script.Say("Hello."))
	b := newBot(t, model, "queue")
	equal(t, "an unknown key", code(b.Admin.GetSessionWithResponse(t.Context(), key)), "not_found")

	turn := b.send("Add storage.", openapi.MessageStarted)
	asked := b.AwaitPending(1)[0]
	equal(t, "the state", b.session().State, openapi.SessionRunning)
	contains(t, "/approve with a question pending", b.send("/approve", openapi.MessageCommand).Reply, "Nothing is waiting")
	b.send("2", openapi.MessageAnswered)

	end := b.end(turn)
	equal(t, "the end", []string{end.FinalResponse, end.Platform, end.SessionKey, end.SessionID}, []string{"SQLite it is.", "telegram", key, asked.SessionID})
	equal(t, "the stored answer", b.Question(asked.ID).Answer.Choices, []string{"SQLite"})

	b.Restart()
	equal(t, "the tools in the transcript", b.session().Transcript[1].Tools, []string{"clarify"})
	b.end(b.send("Sure?", openapi.MessageStarted))
	b.send("/exit", openapi.MessageCommand)
	b.Restart()
	b.end(b.send("Hi.", openapi.MessageStarted))
	equal(t, "messages after a restart, and after /exit", []int{len(model.Requests()[2].Messages), len(model.Requests()[3].Messages)}, []int{6, 2})
}

func TestEscapeHatchesAreUnseenAndWorkWhileAHookHangs(t *testing.T) {
	run := script.Call("terminal", `{"command": "echo ran >> log"}`)
	model := script.NewModel(t, run, run, run)
	b := newBot(t, model, "queue", "hooks: {pre_command: ["+hanging("seen")+"]}")
	b.send("/status  now", openapi.MessageCommand)
	seen := recorded(t, b.Home, "seen", 1)[0].Extra
	equal(t, "an idle command", []any{seen["surface"], seen["session_key"], seen["platform"], seen["args_raw"]}, []any{"gateway", key, "telegram", "now"})

	turn := b.send("Go.", openapi.MessageStarted)
	b.AwaitPending(1)
	b.send("Allow", openapi.MessageQueued)
	equal(t, "/approve", b.send("/approve", openapi.MessageCommand).Reply, "Allowed.")
	b.AwaitPending(1)
	equal(t, "/deny", b.send("/deny once is enough", openapi.MessageCommand).Reply, "Denied.")
	last := b.AwaitPending(1)[0]
	contains(t, "/stop", b.send("/stop", openapi.MessageCommand).Reply, "dropped: 1")

	equal(t, "the outcome", b.end(turn).Outcome, hooks.Interrupted)
	equal(t, "the last approval", b.Question(last.ID).CancelReason, "interrupted")
	equal(t, "what ran", read(b.Home, "log"), "ran\n")
	contains(t, "the denial", model.Requests()[2].Last(), "once is enough")
	equal(t, "pre_command events", []int{len(recorded(t, b.Home, "seen", 1)), len(stored(t, b.Service, "pre_command"))}, []int{1, 1})
}

func TestQueuedMessagesRunInOrderAndUnseen(t *testing.T) {
	release := make(chan struct{})
	model := script.NewModel(t, script.After(release, script.Say("One.")), script.Say("Two."), script.Say("Three."))
	b := newBot(t, model, "queue")
	b.send("first", openapi.MessageStarted)
	b.send("/q second", openapi.MessageQueued)
	b.send("/new", openapi.MessageQueued)
	third := b.send("third", openapi.MessageQueued)
	equal(t, "queued", b.session().Queued, 3)
	close(release)

	equal(t, "the last reply", b.end(third).FinalResponse, "Three.")
	equal(t, "the second prompt", model.Requests()[1].Last(), "second")
	equal(t, "messages after /new", len(model.Requests()[2].Messages), 2)
	equal(t, "pre_command events", len(stored(t, b.Service, "pre_command")), 0)
}

func TestRejectRefusesAllButTheEscapeHatches(t *testing.T) {
	model := script.NewModel(t, script.Hang("Thinking"), script.Say("Better."))
	b := newBot(t, model, "reject")
	b.send("first", openapi.MessageStarted)
	for _, text := range []string{"second", "/new", "/status"} {
		equal(t, text, code(b.try(text)), "busy")
	}
	rig.Eventually(t, "the request", func() bool { return len(model.Requests()) == 1 })
	b.send("/stop", openapi.MessageCommand)
	equal(t, "the reply to a message right after /stop", b.end(*rig.Must(b.try("instead"))(t).JSON202).FinalResponse, "Better.")
	equal(t, "pre_command events", len(stored(t, b.Service, "pre_command")), 0)
}

func TestStoppingTheServiceEndsItsTurns(t *testing.T) {
	b := newBot(t, script.NewModel(t, script.Call("clarify", databaseQuestion)), "queue")
	turn := b.send("Go.", openapi.MessageStarted)
	asked := b.AwaitPending(1)[0]
	b.Restart()
	equal(t, "the question", b.Question(asked.ID).CancelReason, "interrupted")
	equal(t, "the outcome", b.end(turn).Outcome, hooks.Interrupted)
}

func TestTheGatewayIsOffWithoutAWorkspace(t *testing.T) {
	for name, settings := range map[string]string{"unset": "", "missing": "gateway: {workspace: ~/nowhere}"} {
		t.Run(name, func(t *testing.T) {
			equal(t, "the refusal", code(bot{t: t, Service: newHome(t, settings).Serve()}.try("Hi.")), "gateway_off")
		})
	}
}

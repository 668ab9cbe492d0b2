//go:build unix

package chat

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
	"github.com/askhook/askhook/openapi"
)

type plugin func(*hooks.Registrar)

func (plugin) ID() string { return "test" }

func (p plugin) Register(r *hooks.Registrar) error {
	p(r)
	return nil
}

func toolPaths() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"sequential": script.Call("clarify", databaseQuestion),
		"parallel":   script.Call("search", `{"pattern": "x"}`, "read_file", `{"path": "a.txt"}`, "clarify", databaseQuestion),
	}
}

func TestEachKindOfHookGetsOneOnClarifyWhateverTheOthersDo(t *testing.T) {
	for path, call := range toolPaths() {
		t.Run(path, func(t *testing.T) {
			model := script.NewModel(t, call, script.Say("SQLite it is."))
			service := newHome(t).Serve()
			receiver, seen := subscribe(t, service), make(chan hooks.Clarify, 10)
			embedded := rig.Must(agent.New(agent.Config{
				Model: agent.Model{BaseURL: model.URL, Name: "scripted"}, Workspace: service.User, Sessions: service.Path("sessions"),
				Hooks: hooks.Config{
					Service: service.Agent, Logger: slog.New(slog.DiscardHandler),
					Shell: []hooks.ShellHook{{Event: "on_clarify", Command: "sh -c 'cat >> seen'"}},
					Plugins: []hooks.Plugin{plugin(func(r *hooks.Registrar) {
						r.OnClarify(func(_ context.Context, c hooks.Clarify) error { c.Choices[0] = "spoilt"; panic("broken") })
						r.OnClarify(func(context.Context, hooks.Clarify) error { <-t.Context().Done(); return nil })
						r.OnClarify(func(_ context.Context, c hooks.Clarify) error { seen <- c; return nil })
					})},
				},
			}))(t)
			session := rig.Must(embedded.Start(t.Context(), agent.Options{}))(t)
			defer session.Close(t.Context())
			rig.Must(session.Send(t.Context(), "Add storage."))(t)

			asked := service.AwaitPending(1)[0]
			service.Answer(asked.ID, choose("SQLite"))
			<-session.Idle()

			want := `{"id":"` + asked.ID + `","question":"Which database?","choices_offered":["Postgres","SQLite"],"status":"answered","user_response":"SQLite"}`
			equal(t, "the tool's result", model.Requests()[1].Last(), want)
			inGo, inShell := <-seen, recorded(t, service.Home, "seen", 1)
			equal(t, "the plugin's choices", inGo.Choices, []string{"Postgres", "SQLite"})
			equal(t, "the plugin's context", []string{inGo.ID, inGo.SessionID, inGo.Model, inGo.Platform}, []string{asked.ID, session.ID(), "scripted", "cli"})
			equal(t, "the shell hook's question", inShell[0].Extra["question"], "Which database?")
			equal(t, "the webhook's session", data[openapi.Question](t, receiver.Await("on_clarify", 1)[0]).SessionID, session.ID())
			equal(t, "calls of each kind", []int{1 + len(seen), len(inShell), len(stored(t, service, "on_clarify"))}, []int{1, 1, 1})
		})
	}
}

func TestAnAnswerOverHTTPReachesTheModelPastBrokenHooks(t *testing.T) {
	for path, call := range toolPaths() {
		t.Run(path, func(t *testing.T) {
			model := script.NewModel(t, call, script.Say("SQLite it is."))
			broken := `{command: "sh -c 'kill -9 $$'"}, {command: no-such-program}, {command: "echo not json"}`
			service := newHome(t, model.Settings(), fmt.Sprintf("hooks: {on_clarify: [%s, %s, %s]}", hanging("hung"), broken, recorder("seen"))).Serve()
			receiver := subscribe(t, service)

			chat := service.Start("chat", "-p", "Add storage.")
			asked := data[openapi.Question](t, receiver.Await("on_clarify", 1)[0])
			service.Answer(asked.ID, choose("SQLite"))

			equal(t, "the output", chat.Wait().OK(), "SQLite it is.\n")
			contains(t, "the tool's result", model.Requests()[1].Last(), `"user_response":"SQLite"`)
			contains(t, "the messages", chat.Stderr(), "askhook answer "+asked.ID)
			seen := recorded(t, service.Home, "seen", 1)
			equal(t, "the shell hook's session", seen[0].SessionID, asked.SessionID)
			equal(t, "events", []int{len(seen), len(recorded(t, service.Home, "hung", 1)), len(stored(t, service, "on_clarify"))}, []int{1, 1, 1})
			rig.Eventually(t, "a warning", func() bool {
				return strings.Contains(chat.Stderr()+read(service.Home, ".askhook/logs/hook.log"), "no-such-program")
			})
		})
	}
}

func TestParallelQuestionsWaitTogether(t *testing.T) {
	model := script.NewModel(t,
		script.Call("clarify", `{"question": "Name?"}`, "clarify", `{"question": "Where?", "choices": ["eu", "us"], "multi_select": true}`),
		script.Say("Done."))
	service := newHome(t, model.Settings()).Serve()
	chat := service.Start("chat", "-p", "Deploy.")

	answers := map[string]openapi.NewAnswer{"Name?": {Text: "<shop>"}, "Where?": {Choices: []string{"us", "eu"}}}
	for _, question := range service.AwaitPending(2) {
		service.Answer(question.ID, answers[question.Question])
	}
	chat.Wait().OK()
	messages := model.Requests()[1].Messages
	contains(t, "the first result", messages[3].Content, `"choices_offered":null`, `"user_response":"<shop>"`)
	contains(t, "the second result", messages[4].Content, `"user_response":["eu","us"]`)
}

func TestAMalformedCallFiresNothing(t *testing.T) {
	model := script.NewModel(t,
		script.Call("clarify", `{"question": " "}`, "clarify", `{"question": "Which?", "choices": "a, b"}`, "clarify", `{"question": `, "clarify", `{"question": 7}`),
		script.Say("Sorry."))
	service := newHome(t, model.Settings(), "hooks: {on_clarify: ["+recorder("seen")+"]}").Serve()
	service.Run("chat", "-p", "Ask.").OK()

	for i, want := range []string{"blank", "must be a list", "not a valid JSON object", "must be of type string"} {
		contains(t, "the result", model.Requests()[1].Messages[3+i].Content, "Error: ", want)
	}
	equal(t, "the shell hook's input", read(service.Home, "seen"), "")
	equal(t, "events", len(stored(t, service, "on_clarify")), 0)
}

func TestADismissalIsNoAnswer(t *testing.T) {
	model := script.NewModel(t, script.Call("clarify", databaseQuestion), script.Say("I need to know."))
	service := newHome(t, model.Settings()).Serve()
	chat := service.Start("chat", "-p", "Add storage.")
	rig.Must(service.Admin.CancelQuestionWithResponse(t.Context(), service.AwaitPending(1)[0].ID, openapi.Cancellation{}))(t)
	chat.Wait().OK()
	contains(t, "the result", model.Requests()[1].Last(), `"status":"cancelled","user_response":null`, "Do not guess")
}

func TestAQuestionOutlivesACrashOfTheService(t *testing.T) {
	model := script.NewModel(t, script.Call("clarify", databaseQuestion), script.Say("Done."))
	service := newHome(t, model.Settings()).Serve()
	chat := service.Start("chat", "-p", "Add storage.")
	asked := service.AwaitPending(1)[0]
	service.Kill()
	service.Restart()
	service.Answer(asked.ID, choose("Postgres"))
	chat.Wait().OK()
	contains(t, "the result", model.Requests()[1].Last(), `"user_response":"Postgres"`)
}

func TestChatAloneHostsTheServiceAndSendsItsLastWebhooks(t *testing.T) {
	model := script.NewModel(t, script.Call("clarify", databaseQuestion), script.Say("Done."))
	service := newHome(t, model.Settings()).Serve()
	receiver := subscribe(t, service)
	service.Stop()

	chat := service.Start("chat", "-p", "Add storage.")
	service.Run("answer", data[openapi.Question](t, receiver.Await("on_clarify", 1)[0]).ID, "2").OK()
	chat.Wait().OK()

	contains(t, "the result", model.Requests()[1].Last(), `"user_response":"SQLite"`)
	equal(t, "the final response", data[hooks.TurnEnd](t, receiver.Await("on_turn_end", 1)[0]).FinalResponse, "Done.")
	equal(t, "the session's end", data[hooks.SessionEnd](t, receiver.Await("on_session_end", 1)[0]).Reason, "exit")
	equal(t, "service.json afterwards", read(service.Home, ".askhook/service.json"), "")
}

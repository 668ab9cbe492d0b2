//go:build unix

package chat

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
	"github.com/askhook/askhook/openapi"
)

func TestTheAgentFixesABug(t *testing.T) {
	model := script.NewModel(t,
		script.Call("terminal", `{"command": "sh test.sh"}`, "search", `{"pattern": "add\\(\\)", "glob": "*.sh"}`),
		script.Call("read_file", `{"path": "lib/math.sh"}`),
		script.Call("patch", `{"path": "lib/math.sh", "old_string": "$1 - $2", "new_string": "$1 + $2"}`, "terminal", `{"command": "sh test.sh"}`),
		script.Say("Fixed \x1b[2Jit."))
	service := newHome(t, model.Settings(), "agent: {allow_commands: [sh test.sh]}").Serve()
	service.Env = append(service.Env, "OPENAI_API_KEY=sk-secret-key")
	receiver := subscribe(t, service)
	write(t, service.Home, "AGENTS.md", "Use tabs.")
	write(t, service.Home, "lib/math.sh", "add() { echo $(($1 - $2)); }\n")
	write(t, service.Home, "test.sh", `. lib/math.sh; echo "got $(add 2 3), key=$OPENAI_API_KEY."; [ "$(add 2 3)" = 5 ]`)

	equal(t, "the output", service.Run("chat", "-p", "Fix add.").OK(), `Fixed \u001B[2Jit.`+"\n")

	requests := model.Requests()
	equal(t, "the key", requests[0].Authorization, "Bearer sk-secret-key")
	contains(t, "the system prompt", requests[0].Messages[0].Content, "Use tabs.")
	equal(t, "the first run", requests[1].Messages[3].Content, "got -1, key=.\n[exit code 1]")
	contains(t, "the search", requests[1].Last(), "lib/math.sh:1: add()")
	equal(t, "the second run", requests[3].Last(), "got 5, key=.\n[exit code 0]")
	end := data[hooks.TurnEnd](t, receiver.Await("on_turn_end", 1)[0])
	equal(t, "the turn's end", []string{end.Outcome, strings.Join(end.ChangedPaths, " ")}, []string{"completed", end.Cwd + "/lib/math.sh"})
}

func TestACommandRunsOnlyOnAllow(t *testing.T) {
	touch := func(name string) http.HandlerFunc {
		return script.Call("terminal", `{"command": "true && touch `+name+`"}`)
	}
	model := script.NewModel(t, touch("denied"), touch("dismissed"), touch("allowed"), script.Say("Done."))
	service := newHome(t, model.Settings(), "agent: {allow_commands: ['true']}").Serve()
	chat := service.Start("chat", "-p", "Go.")

	first := service.AwaitPending(1)[0]
	equal(t, "the approval", []string{string(first.Kind), first.Detail}, []string{"approval", "true && touch denied"})
	service.Answer(first.ID, openapi.NewAnswer{Choices: []string{"Deny"}, Text: "not today"})
	rig.Must(service.Admin.CancelQuestionWithResponse(t.Context(), service.AwaitPending(1)[0].ID, openapi.Cancellation{}))(t)
	service.Answer(service.AwaitPending(1)[0].ID, choose("Allow"))
	chat.Wait().OK()

	contains(t, "the denial", model.Requests()[1].Last(), "denied", "not today")
	contains(t, "the dismissal", model.Requests()[2].Last(), "not run", "no answer")
	for _, name := range []string{"denied", "dismissed", "allowed"} {
		_, err := os.Stat(service.User + "/" + name)
		equal(t, "whether it made "+name, err == nil, name == "allowed")
	}
	equal(t, "on_clarify events", len(stored(t, service, "on_clarify")), 0)
}

func TestPassingFaultsOfTheModelAreRetried(t *testing.T) {
	model := script.NewModel(t,
		script.Fail(429, "slow down"), script.Call("read_file", `{"path": "a`),
		script.BreakOff("Half a"), script.Say("Whole."), script.Say("Again."))
	home := newHome(t, model.Settings())

	result := home.Run("chat", "-p", "Hello")
	equal(t, "the output", result.OK(), "Half a\nWhole.\n")
	contains(t, "the messages", result.Stderr, "429 Too Many Requests: slow down", "broke off")
	contains(t, "the result of the broken call", model.Requests()[2].Last(), "not a valid JSON object")

	home.Run("chat", "--resume", "last", "-p", "More").OK()
	messages := model.Requests()[4].Messages
	equal(t, "the resumed conversation", []string{messages[1].Content, messages[4].Content, messages[5].Content}, []string{"Hello", "Whole.", "More"})
}

func TestLastingFaultsAreClearErrorsAndLoseNoTranscript(t *testing.T) {
	page := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Welcome</html>")) }
	for want, replies := range map[string][]http.HandlerFunc{
		"bad key [hidden]. Put a valid key in OPENAI_API_KEY": {script.Fail(401, "bad key sk-secret-key")},
		"no such model. Check model.name":                     {script.Fail(404, "no such model")},
		"not with a stream":                                   {page},
	} {
		t.Run(want, func(t *testing.T) {
			model := script.NewModel(t, append(append([]http.HandlerFunc{script.Call("search", "")}, replies...), script.Say("Back."))...)
			home := newHome(t, model.Settings())
			home.Env = append(home.Env, "OPENAI_API_KEY=sk-secret-key")

			result := home.Run("chat", "-p", "Hello")
			equal(t, "the exit code", result.Code, 1)
			contains(t, "the error", result.Stderr, want)

			home.Run("chat", "--resume", "last", "-p", "Again").OK()
			messages := model.Requests()[len(replies)+1].Messages
			equal(t, "what was kept", []string{messages[1].Content, messages[2].ToolCalls[0].Function.Name}, []string{"Hello", "search"})
		})
	}
}

func TestATurnHasALimit(t *testing.T) {
	model := script.NewModel(t, slices.Repeat([]http.HandlerFunc{script.Call("search", `{}`)}, 100)...)
	result := newHome(t, model.Settings()).Run("chat", "-p", "Go.")
	equal(t, "the exit code and the requests", []int{result.Code, len(model.Requests())}, []int{1, 100})
	contains(t, "the error", result.Stderr, "limit of 100 steps")
}

func TestAKilledChatCanBeResumedMidCall(t *testing.T) {
	model := script.NewModel(t, script.Call("clarify", databaseQuestion), script.Say("Where were we?"))
	service := newHome(t, model.Settings()).Serve()
	chat := service.Start("chat", "-p", "Add storage.")
	id := service.AwaitPending(1)[0].SessionID
	chat.Kill()
	transcript := "sessions/" + id + ".chat.jsonl"
	service.Write(transcript, service.Read(transcript)+"\n"+`{"role": "tool", "cont`)

	unknown := service.Run("chat", "--resume", "../nope", "-p", "Go on.")
	equal(t, "the exit code", unknown.Code, 1)
	contains(t, "the error", unknown.Stderr, id)

	service.Run("chat", "--resume", id, "-p", "Go on.").OK()
	equal(t, "the first prompt", model.Requests()[1].Messages[1].Content, "Add storage.")
	contains(t, "the transcript", service.Read(transcript), "\"cont\n{", "Where were we?")
}

func TestOldTranscriptsArePruned(t *testing.T) {
	home := newHome(t, "listen: 127.0.0.1:0", "retention: 2d")
	for name, days := range map[string]int{"ses_old.chat.jsonl": 3, "ses_resumed.chat.jsonl": 3, "ses_new.chat.jsonl": 1, "notes.txt": 3} {
		home.Write("sessions/"+name, "")
		rig.Check(t, os.Chtimes(home.Path("sessions", name), time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	home.Run("chat", "--resume", "ses_resumed", "-p", "/status").OK()
	var left []string
	for _, entry := range rig.Must(os.ReadDir(home.Path("sessions")))(t) {
		left = append(left, entry.Name())
	}
	equal(t, "the files", left, []string{"notes.txt", "ses_new.chat.jsonl", "ses_resumed.chat.jsonl"})
}

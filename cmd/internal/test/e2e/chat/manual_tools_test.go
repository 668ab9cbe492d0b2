//go:build unix && e2e

package chat

import (
	"os"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
	"github.com/askhook/askhook/openapi"
)

// These examples need jq and curl.

func TestTheManualsShellHooks(t *testing.T) {
	model := script.NewModel(t,
		script.Call("clarify", `{"question": "-e \"x\" & $(id)?"}`),
		script.Call("write_file", `{"path": "my file.go", "content": "// TODO: round"}`), script.Say("Done."),
		script.Call("write_file", `{"path": "my file.go", "content": "// Rounds."}`), script.Say("Really done."))
	service := newHome(t, model.Settings(), examples(t, "hooks.md", "yaml")[0]).Serve()
	write(t, service.Home, "bin/notify.sh", examples(t, "hooks.md", "sh")[0])
	write(t, service.Home, "bin/no-todos.sh", examples(t, "hooks.md", "sh")[1])
	write(t, service.Home, "bin/osascript", "#!/bin/sh\nprintf '%s\\n' \"$@\" > shown\n")
	service.Env = append(service.Env, "PATH="+service.User+"/bin:"+os.Getenv("PATH"))

	chat := service.Start("chat", "-p", "Go.")
	service.Answer(service.AwaitPending(1)[0].ID, openapi.NewAnswer{Text: "Yes"})
	equal(t, "the output", chat.Wait().OK(), "Done.\nReally done.\n")
	contains(t, "the gate's message", model.Requests()[3].Last(), "Finish these first:\n", "my file.go:1:// TODO: round")
	rig.Eventually(t, "the notification", func() bool {
		return strings.HasSuffix(read(service.Home, "shown"), "Your agent has a question\n-e \"x\" & $(id)?\n")
	})
}

func TestTheManualsGatewayCall(t *testing.T) {
	home := newHome(t, script.NewModel(t, script.Say("Fixed.")).Settings(), examples(t, "chat.md", "yaml")[1])
	write(t, home, "src/app/main.go", "")
	service := home.Serve()
	receiver := subscribe(t, service)
	home.Env = append(home.Env, "ASKHOOK_URL="+service.URL)

	receipt := rig.Start(t, home.Program("sh", "-c", examples(t, "chat.md", "sh")[0])).Wait().OK()
	end := data[hooks.TurnEnd](t, receiver.Await("on_turn_end", 1)[0])
	contains(t, "the receipt", receipt, `"started"`, end.TurnID)
	equal(t, "the result", []string{end.FinalResponse, end.SessionKey}, []string{"Fixed.", "telegram:42"})
}

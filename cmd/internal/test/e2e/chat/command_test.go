//go:build unix

package chat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
)

func TestPreCommandReportsTheCommandAndItsAlias(t *testing.T) {
	model := script.NewModel(t, script.Say("One."), script.Say("Two."), script.Say("Three."))
	blocker := `{command: "echo '{\"action\": \"block\", \"message\": \"no\"}'"}`
	service := newHome(t, model.Settings(), fmt.Sprintf("hooks: {pre_command: [%s, %s]}", recorder("seen"), blocker)).Serve()
	service.Env = append(service.Env, "ASKHOOK_LOG_LEVEL=debug")
	receiver := subscribe(t, service)

	result := service.Pipe("\uFEFF/help\r\nplain text\n/nonsense\n/etc/hosts is wrong\n/q \t two  words \n/exit\nnever sent\n", "chat")
	contains(t, "the output", result.OK(), "/queue, /q", "There is no command /nonsense", "Three.")
	contains(t, "the log", result.Stderr, "level=DEBUG", "only observes")
	equal(t, "the queued prompt", model.Requests()[2].Last(), "two  words ")

	want := map[string]string{"help": "help||cli", "queue": "q|two  words |cli", "quit": "exit||cli"}
	inShell, inWebhooks := map[string]string{}, map[string]string{}
	for _, input := range recorded(t, service.Home, "seen", 3) {
		inShell[fmt.Sprint(input.Extra["command"])] += fmt.Sprint(input.Extra["alias_used"], "|", input.Extra["args_raw"], "|", input.Extra["surface"])
	}
	for _, event := range receiver.Await("pre_command", 3) {
		c := data[hooks.Command](t, event)
		inWebhooks[c.Command] += c.AliasUsed + "|" + c.ArgsRaw + "|" + c.Surface
	}
	equal(t, "the shell hook's commands", inShell, want)
	equal(t, "the webhook's commands", inWebhooks, want)
}

func TestExitIsReportedBeforeItEndsTheSession(t *testing.T) {
	service := newHome(t).Serve()
	service.Pipe("/exit\n", "chat").OK()
	var types []string
	for _, event := range stored(t, service, "") {
		types = append(types, event.Type)
	}
	equal(t, "events", types, []string{"on_session_start", "pre_command", "on_session_end"})
}

func TestASlowObserverOutlivesTheCommand(t *testing.T) {
	slow := `{command: "sh -c 'while [ ! -e go -a -e .askhook/config.yaml ]; do sleep 0.1; done; cat > seen; exit 7'"}`
	home := newHome(t, "listen: 127.0.0.1:0", "hooks: {pre_command: ["+slow+"]}")
	home.Run("chat", "-p", "/exit").OK()

	write(t, home, "go", "")
	equal(t, "the command", recorded(t, home, "seen", 1)[0].Extra["command"], "quit")
	rig.Eventually(t, "its failure in the log", func() bool { return strings.Contains(read(home, ".askhook/logs/hook.log"), "exit status 7") })
}

func TestWithNoModelChatSaysWhatToSetAndCommandsWork(t *testing.T) {
	home := newHome(t, "listen: 127.0.0.1:0", "hooks: {on_turn_end: [{command: 'true'}]}")
	contains(t, "the output", home.Pipe("/status\n/hooks\n/model\n/stop\n/approve\n/deny\n/queue\n", "chat").OK(),
		"not set", "on_turn_end           shell true", "No model is set", "No turn is running", "Nothing is waiting", "Nothing is queued")

	result := home.Run("chat", "-p", "Hello")
	equal(t, "the exit code", result.Code, 1)
	contains(t, "the message", result.Stderr, home.Path("config.yaml"), "base_url:", "name:", "api_key_env:")
}

func TestNewForgetsAndModelSwitches(t *testing.T) {
	model := script.NewModel(t, script.Say("One."), script.Say("Two."), script.Say("Three."))
	newHome(t, model.Settings()).Pipe("a\n/model other\nb\n/reset\nc\n", "chat").OK()
	var got []string
	for _, request := range model.Requests() {
		got = append(got, fmt.Sprint(request.Model, " ", len(request.Messages)))
	}
	equal(t, "each request's model and length", got, []string{"scripted 2", "other 4", "other 2"})
}

//go:build unix

package chat

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/cmd/internal/test/rig/script"
)

// editing is what chat prints once its line editor has the keyboard.
const editing = "\x1b[?2004h"

// A terminal is chat on a pseudo-terminal.
type terminal struct {
	*rig.Process
	t        *testing.T
	keyboard *os.File

	mu     sync.Mutex
	screen string // what has not been awaited yet
}

func openTerminal(t *testing.T, home *rig.Home) *terminal {
	keyboard, device, err := pty.Open()
	rig.Check(t, err)
	defer device.Close()
	t.Cleanup(func() { keyboard.Close() })
	cmd := home.Command("chat")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term := &terminal{Process: rig.Start(t, cmd), t: t, keyboard: keyboard}
	go func() {
		for chunk := make([]byte, 4096); ; {
			n, err := keyboard.Read(chunk)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.screen += string(chunk[:n])
			term.mu.Unlock()
		}
	}()
	return term
}

// on waits for text to appear, and then types keys.
func (term *terminal) on(text, keys string) {
	term.t.Helper()
	rig.Eventually(term.t, strconv.Quote(text)+" on the screen", func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		_, rest, found := strings.Cut(term.screen, text)
		if found {
			term.screen = rest
		}
		return found
	})
	rig.Must(term.keyboard.WriteString(keys))(term.t)
}

func TestTheTerminalAndTheServiceAreBothLive(t *testing.T) {
	ask, run := script.Call("clarify", databaseQuestion), script.Call("terminal", `{"command": "echo ran >> log"}`)
	model := script.NewModel(t, ask, ask, run, run, run, script.Say("Done."))
	service := newHome(t, model.Settings()).Serve()
	term := openTerminal(t, service.Home)

	term.on(editing, "Go.\r")
	first := service.AwaitPending(1)[0]
	term.on("2. SQLite", "2\r")
	term.on("2. SQLite", "")
	service.Answer(service.AwaitPending(1)[0].ID, choose("Postgres"))
	term.on("Answered elsewhere: Postgres", "")
	term.on("Type y to allow", "yes but wait\r")
	term.on("type y to allow", "n too risky\r")
	term.on("Type y to allow", "y\r")
	term.on("Type y to allow", "/approve\r")
	term.on("Done.", "")
	term.on(editing, "\x04")
	term.on("askhook chat --resume "+first.SessionID, "")
	term.Wait().OK()

	equal(t, "the first question", service.Question(first.ID).CancelReason, "answered_elsewhere")
	for i, want := range []string{`"user_response":"SQLite"`, `"user_response":"Postgres"`, "too risky"} {
		contains(t, "a result", model.Requests()[i+1].Last(), want)
	}
	equal(t, "what ran", read(service.Home, "log"), "ran\nran\n")
}

func TestCtrlCStopsATurnAndNotTheSession(t *testing.T) {
	model := script.NewModel(t,
		script.Hang("Streaming now"), script.Call("clarify", databaseQuestion),
		script.Call("terminal", `{"command": "sh slow.sh"}`), script.Say("Still here."))
	service := newHome(t, model.Settings(), "agent: {allow_commands: [sh slow.sh]}").Serve()
	rig.Check(t, syscall.Mkfifo(service.User+"/alive", 0o600))
	write(t, service.Home, "slow.sh", "sleep 600 > alive & wait")
	term := openTerminal(t, service.Home)

	term.on(editing, "one\r")
	term.on("Streaming now", "\x03")
	term.on(editing, "two\r")
	asked := service.AwaitPending(1)[0]
	term.on("2. SQLite", "\x03")
	term.on(editing, "three\r")
	alive := rig.Must(os.Open(service.User + "/alive"))(t)
	defer alive.Close()
	term.on("slow.sh", "/stop\r")
	rig.Must(io.ReadAll(alive))(t) // ends when the command's child does
	term.on(editing, "dropped\x03")
	term.on(editing, "four\r")
	term.on("Still here.", "")
	term.on(editing, "/exit\r")
	term.Wait().OK()

	equal(t, "the question", service.Question(asked.ID).CancelReason, "interrupted")
	equal(t, "the last prompt", model.Requests()[3].Last(), "four")
}

func TestCtrlCDuringACommandDoesNotStopTheNextTurn(t *testing.T) {
	model := script.NewModel(t, script.Say("Answered."))
	const slow = `{command: "sh -c 'cat >> seen; while [ ! -e pressed ]; do sleep 0.1; done'", timeout: 60}`
	home := newHome(t, model.Settings(), "hooks: {pre_command: ["+slow+"]}")
	term := openTerminal(t, home)

	term.on(editing, "/status\r")
	recorded(t, home, "seen", 1)
	term.on("", "\x03")
	write(t, home, "pressed", "")
	term.on(editing, "Hello\r")
	term.on("Answered.", "")
	term.on(editing, "\x04")
	term.Wait().OK()
}

func TestEditingPastingQueueingAndHistory(t *testing.T) {
	release := make(chan struct{})
	model := script.NewModel(t, script.Say("1."), script.After(release, script.Say("2.")), script.Say("3."), script.Say("4."))
	home := newHome(t, model.Settings())
	term := openTerminal(t, home)
	term.on(editing, "See \x1b[200~this\rand this\x1b[201~\r")
	term.on(editing, "안녕 wrld\x1b[D\x1b[D\x1b[Do\r")
	term.on("\x1b[?2004l", "")
	rig.Eventually(t, "the second turn", func() bool { return len(model.Requests()) == 2 })
	term.on("", "meanwhile\r")
	term.on("Queued", "")
	close(release)
	term.on(editing, "\x04")
	term.Wait().OK()

	term = openTerminal(t, home)
	term.on(editing, "\x1b[A!\r")
	term.on(editing, "\x04")
	term.Wait().OK()

	var prompts []string
	for _, request := range model.Requests() {
		prompts = append(prompts, request.Last())
	}
	equal(t, "the prompts", prompts, []string{"See this\nand this", "안녕 world", "meanwhile", "안녕 world!"})
}

func TestWhatWasTypedAheadAnswersNoApproval(t *testing.T) {
	model := script.NewModel(t, script.Call("terminal", `{"command": "echo ran > log"}`), script.Say("Not run."), script.Say("Yes what?"))
	home := newHome(t, model.Settings())
	term := openTerminal(t, home)
	term.on(editing, "Go.\ry\r")
	term.on("Type y to allow", "n\r")
	term.on("Yes what?", "")
	term.on(editing, "\x04")
	term.Wait().OK()
	equal(t, "what ran", read(home, "log"), "")
}

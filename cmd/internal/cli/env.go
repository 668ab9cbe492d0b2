package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

// An env is what every command works with. It reads nothing until it is
// asked, so a command pays only for what it uses.
type env struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// load finds the home and reads its settings, printing their warnings. A
// command that must stay silent calls [config.Load] itself.
func (e *env) load() (home.Dir, config.Settings, error) {
	dir, err := home.Find()
	if err != nil {
		return "", config.Defaults(), err
	}
	settings, warnings, err := config.Load(dir)
	for _, warning := range warnings {
		e.say("askhook: warning: %s", warning)
	}
	return dir, settings, err
}

// client returns a client that acts in the role. See [home.Dir.Client].
func (e *env) client(role openapi.Role) (*openapi.ClientWithResponses, error) {
	dir, err := home.Find()
	if err != nil {
		return nil, err
	}
	return dir.Client(role, "", config.CertFile)
}

// say prints a message on standard error, with control characters made visible.
func (e *env) say(format string, args ...any) {
	fmt.Fprintln(e.stderr, openapi.Visible(fmt.Sprintf(format, args...)))
}

// printJSON prints a result for --json.
func (e *env) printJSON(value any) error {
	text, err := encodeJSON(value, "  ")
	if err == nil {
		_, err = io.WriteString(e.stdout, text)
	}
	return err
}

// println prints a result, with control characters made visible.
func (e *env) println(text string) error {
	_, err := fmt.Fprintln(e.stdout, openapi.Visible(text))
	return err
}

// isTerminal reports whether one of the env's streams is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// hasColour reports whether colour may be written to the stream.
func hasColour(stream io.Writer) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// untilInterrupted returns a context that ends on Ctrl-C, on SIGTERM or when
// the terminal closes. A second signal ends the process. Commands that do not
// call it keep the default handling.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

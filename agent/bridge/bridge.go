// Package bridge gives Claude Code, Codex, Gemini CLI and Hermes the hooks of
// the built-in agent. Such an agent starts a short process for each of its own
// events, and [Handle] maps that event onto the hooks, clarify and verify
// packages. What must outlast the process is kept on disk.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
)

// patience is how long the service has to acknowledge anything.
const patience = time.Second

// Config is what [Handle] works with.
type Config struct {
	// Hooks holds the local hooks, the service and the logger. The service's
	// timeout is always one second.
	Hooks  hooks.Config
	Verify verify.Settings
	// Sessions is the folder for ledgers and for the bridge's own state.
	Sessions string
	// Self is a command, with its arguments, that calls Handle for the same agent
	// on its standard input. It waits for the answers to Codex's questions.
	Self []string
}

// Handle reads one hook payload of the named agent (claude, codex, gemini or
// hermes) and acts on it. It writes the reply, if it has one, in that agent's
// own form. After an error it has written nothing, and the agent should see
// neither the error nor a failing exit code.
//
// It blocks only while Claude Code shows a dialog, or while pre_verify hooks
// run. To withdraw what it waits for, end ctx.
func Handle(ctx context.Context, config Config, agent string, input io.Reader, output io.Writer) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	handle, ok := map[string]func(*event, context.Context) (*reply, error){
		"claude": (*event).claude, "codex": (*event).codex, "gemini": (*event).gemini, "hermes": (*event).hermes,
	}[agent]
	if !ok {
		return fmt.Errorf("unknown agent %q: use claude, codex, gemini or hermes", agent)
	}
	p, err := readPayload(input)
	if err != nil {
		return err
	}
	e := newEvent(config, agent, p)
	e.output = output
	answer, err := handle(e, ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	if answer == nil {
		return nil
	}
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

// An event is one payload, with all that handling it may need.
type event struct {
	payload
	config   Config
	origin   hooks.Origin
	output   io.Writer
	log      *slog.Logger
	hooks    *hooks.Registry
	asker    *clarify.Asker
	evidence *verify.Session
	state    state
}

func newEvent(config Config, agent string, p payload) *event {
	config.Hooks.Logger = cmp.Or(config.Hooks.Logger, slog.Default())
	config.Hooks.Service, config.Hooks.ServiceTimeout = impatient(config.Hooks.Service), patience
	host, _ := os.Hostname()
	e := &event{
		payload: p,
		config:  config,
		log:     config.Hooks.Logger,
		hooks:   hooks.New(config.Hooks),
		origin: hooks.Origin{
			SessionID: cmp.Or(p.SessionID, p.Extra.SessionKey), Agent: agent, Cwd: p.Cwd, Host: host,
			Model: cmp.Or(p.Model, p.Extra.Model), Platform: cmp.Or(p.Extra.Platform, verify.Surface()),
		},
	}
	e.asker = &clarify.Asker{Service: config.Hooks.Service, ServiceTimeout: patience, Hooks: e.hooks, Logger: e.log}
	e.evidence = verify.Open(config.Sessions, e.origin.SessionID, config.Verify)
	e.state = stateFor(config.Sessions, e.origin.SessionID)
	return e
}

// note logs a failure that need not keep the rest of an event from being handled.
func (e *event) note(what string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		e.log.Warn(what, "event", e.Name, "error", err)
	}
}

// A reply is what an agent reads from a hook. Codex rejects one with any key
// that it does not know.
type reply struct {
	Decision      string      `json:"decision,omitempty"`
	Reason        string      `json:"reason,omitempty"`
	Action        string      `json:"action,omitempty"`
	Message       string      `json:"message,omitempty"`
	SystemMessage string      `json:"systemMessage,omitempty"`
	Permission    *permission `json:"hookSpecificOutput,omitempty"`
}

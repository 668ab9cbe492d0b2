package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/internal/proctree"
	"github.com/askhook/askhook/openapi"
)

const (
	maxStdout = 1 << 20
	maxStderr = 1 << 10
)

// A ShellHook is a program that gets an event as JSON on its standard input.
// Its standard output is one JSON object, or nothing.
type ShellHook struct {
	// Event is one of [Types].
	Event string
	// Command is split into words, with quotes and ~ as in a shell, and is run
	// with no shell in the event's directory.
	Command string
	// Timeout ends the program and its children. It is a minute when zero, and
	// ten minutes at most.
	Timeout time.Duration
	// Plugin is the entry of the settings that it belongs to, if any.
	Plugin string
}

func (s ShellHook) hook(detach []string, log *slog.Logger) (hook, error) {
	if !slices.Contains(Types(), s.Event) {
		return hook{}, fmt.Errorf("no such event: use one of %s", strings.Join(Types(), ", "))
	}
	home, _ := os.UserHomeDir()
	words, err := splitWords(s.Command, home, runtime.GOOS)
	if err != nil {
		return hook{}, err
	}
	timeout := min(s.Timeout, maxTimeout)
	if timeout <= 0 {
		timeout = defaultTimeout
	}
	name := "shell " + s.Command
	if s.Plugin != "" {
		name += " (plugin " + s.Plugin + ")"
	}
	run := func(ctx context.Context, encoded encodedEvent) (Directive, error) {
		j := shellRun{Event: encoded.eventType, Name: name, Words: words, Dir: encoded.origin.Cwd, Timeout: timeout, Input: shellInput(encoded)}
		if encoded.eventType == openapi.TypePreVerify {
			reply, err := j.run(ctx)
			return Directive{Message: reply.Directive()}, err
		}
		result := j.observe(ctx, detach)
		return Directive{}, result.handle(j, log)
	}
	return hook{event: s.Event, name: name, run: run}, nil
}

// shellInput gives an event the shape that Hermes's shell hooks read.
func shellInput(encoded encodedEvent) []byte {
	var extra map[string]json.RawMessage
	_ = json.Unmarshal(encoded.data, &extra) // It was encoded from a struct.
	delete(extra, "session_id")
	delete(extra, "cwd")
	cwd := encoded.origin.Cwd
	if cwd == "" {
		cwd, _ = os.Getwd()
	}
	return encode(struct {
		Event     string                     `json:"hook_event_name"`
		ToolName  json.RawMessage            `json:"tool_name"`
		ToolInput json.RawMessage            `json:"tool_input"`
		SessionID string                     `json:"session_id"`
		Cwd       string                     `json:"cwd"`
		Extra     map[string]json.RawMessage `json:"extra"`
	}{Event: encoded.eventType, SessionID: encoded.origin.SessionID, Cwd: cwd, Extra: extra})
}

// A shellRun is one run of a shell hook.
type shellRun struct {
	Event   string
	Name    string
	Words   []string
	Dir     string
	Timeout time.Duration
	Input   []byte
}

// run returns the program's reply even when it exits with a failure, since a script
// that wraps a linter may print a directive and exit 1. A killed program has no reply.
func (j shellRun) run(ctx context.Context) (openapi.HookReply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, j.Timeout, timedOut(j.Timeout))
	defer cancel()

	stdout, stderr := &headWriter{limit: maxStdout}, &headWriter{limit: maxStderr}
	cmd := proctree.Command(ctx, j.Words[0], j.Words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(j.Input), stdout, stderr
	if info, err := os.Stat(j.Dir); err == nil && info.IsDir() {
		cmd.Dir = j.Dir
	}
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		reply, err := openapi.ParseHookReply(stdout.head)
		if err != nil {
			return openapi.HookReply{}, errors.New("its output is not one JSON object: print messages to standard error")
		}
		return reply, nil
	case ctx.Err() != nil:
		return openapi.HookReply{}, context.Cause(ctx)
	}
	if message := bytes.TrimSpace(stderr.head); len(message) > 0 {
		err = fmt.Errorf("%w: %s", err, openapi.Visible(string(message)))
	}
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return openapi.HookReply{}, err
	}
	reply, _ := openapi.ParseHookReply(stdout.head)
	return reply, err
}

// A headWriter keeps the start of what it is given and drops the rest.
type headWriter struct {
	limit int
	head  []byte
}

func (w *headWriter) Write(p []byte) (int, error) {
	w.head = append(w.head, p[:min(len(p), w.limit-len(w.head))]...)
	return len(p), nil
}

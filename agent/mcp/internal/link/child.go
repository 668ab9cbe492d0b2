package link

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// exitTimeout is how long a child has to exit once its input is closed.
	exitTimeout     = 2 * time.Second
	maxMessageBytes = 32 << 20
	maxStderrBytes  = 1000
)

// inherited are the variables that programs need in order to run at all.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE",
	"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR",
	"APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// child is a server's process. Reading it reads its standard output.
type child struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *io.PipeReader
	line   int // bytes read of the current message
	stderr tail
	exited chan struct{}
}

func start(target Target) (*child, error) {
	program := target.Command
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(program, "~/") {
		program = home + program[1:]
	}
	cmd := exec.Command(program, target.Args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(inherited, strings.ToUpper(name))
	})
	for name, value := range target.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, output := io.Pipe()
	c := &child{cmd: cmd, stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = output, &c.stderr
	cmd.WaitDelay = exitTimeout // Its own children may keep the pipes open.
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // exit reports how it ended, from cmd.ProcessState.
		killGroup(cmd.Process)
		close(c.exited)
		output.Close()
	}()
	return c, nil
}

func (c *child) Read(p []byte) (int, error) {
	n, err := c.stdout.Read(p)
	c.line += n
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		c.line = n - end
	} else if c.line > maxMessageBytes {
		return 0, errors.New("message too large")
	}
	return n, err
}

// stop ends the process, and whatever it started.
func (c *child) stop() {
	c.stdin.Close()
	c.stdout.Close()
	select {
	case <-c.exited:
	case <-time.After(exitTimeout):
		killGroup(c.cmd.Process)
		<-c.exited
	}
}

// exit says how the process ended, or returns nil if it is still running after a short wait.
func (c *child) exit() error {
	select {
	case <-c.exited:
	case <-time.After(exitTimeout / 4):
		return nil
	}
	if output := c.stderr.String(); output != "" {
		return fmt.Errorf("its process ended (%v) after printing: %s", c.cmd.ProcessState, output)
	}
	return fmt.Errorf("its process ended (%v)", c.cmd.ProcessState)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-maxStderrBytes):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
}

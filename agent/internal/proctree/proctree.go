// Package proctree starts commands whose children end with them.
package proctree

import (
	"context"
	"os/exec"
	"time"
)

// pipeGrace is how long a command's output is still read after it has exited.
// A child that it left in the background may hold the pipe open for ever.
const pipeGrace = 500 * time.Millisecond

// Command is [exec.CommandContext] for a command that has no terminal and
// whose whole process tree is killed if ctx ends while it runs. Its Wait
// returns [exec.ErrWaitDelay] when it succeeded but left a child running.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	Detach(cmd)
	cmd.Cancel = func() error { return kill(cmd.Process) }
	cmd.WaitDelay = pipeGrace
	return cmd
}

package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/askhook/askhook/agent/internal/proctree"
)

// A report says how a shell observer went.
type report struct {
	Verb  string // the action or decision that it replied with
	Error string
}

// RunDetached is the body of the command that [Config.Detach] names. It runs
// the one shell observer that its standard input describes. It reports back on
// standard output, or to log if the process that started it has gone.
func RunDetached(stdin io.Reader, stdout io.Writer, log *slog.Logger) error {
	var j job
	if err := json.NewDecoder(stdin).Decode(&j); err != nil || len(j.Words) == 0 {
		return errors.New("standard input describes no hook: only askhook itself runs this command")
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed stdout must not be fatal
	seen := j.observe(context.Background(), nil)
	if json.NewEncoder(stdout).Encode(seen) != nil {
		if err := seen.handle(j, log); err != nil {
			log.Warn("hook failed", "event", j.Event, "hook", j.Name, "error", err)
		}
	}
	return nil
}

// observe runs the job in a detached child if it can, and otherwise right here.
func (j job) observe(ctx context.Context, detach []string) report {
	if len(detach) > 0 {
		var output bytes.Buffer
		child := exec.Command(detach[0], detach[1:]...)
		child.Stdin, child.Stdout = bytes.NewReader(encode(j)), &output
		proctree.Detach(child)
		if child.Start() == nil {
			return readReport(child, &output)
		}
	}
	reply, err := j.run(ctx)
	if err != nil {
		return report{Error: err.Error()}
	}
	return report{Verb: reply.Verb}
}

func readReport(child *exec.Cmd, output *bytes.Buffer) report {
	var seen report
	err := child.Wait()
	if err == nil {
		err = json.Unmarshal(output.Bytes(), &seen)
	}
	if err != nil {
		return report{Error: fmt.Sprintf("run it detached: %v", err)}
	}
	return seen
}

// handle notes a reply that tried to steer, and returns the observer's failure.
func (r report) handle(j job, log *slog.Logger) error {
	if r.Verb != "" {
		log.Debug("reply ignored: this event only observes", "event", j.Event, "hook", j.Name, "verb", r.Verb)
	}
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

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

// An observerResult is how the run of a shell observer ended.
type observerResult struct {
	Verb  string // the action or decision that it replied with
	Error string
}

// RunDetached is the body of the command that [Config.Detach] names. It runs
// the one shell observer that its standard input describes. It reports back on
// standard output, or to log if the process that started it has gone.
func RunDetached(stdin io.Reader, stdout io.Writer, log *slog.Logger) error {
	var j shellRun
	if err := json.NewDecoder(stdin).Decode(&j); err != nil || len(j.Words) == 0 {
		return errors.New("standard input describes no hook: only askhook itself runs this command")
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed stdout must not be fatal
	result := j.observe(context.Background(), nil)
	if err := json.NewEncoder(stdout).Encode(result); err != nil {
		if err := result.handle(j, log); err != nil {
			log.Warn("hook failed", "event", j.Event, "hook", j.Name, "error", err)
		}
	}
	return nil
}

// observe runs an observer in a detached child if one can be started, and otherwise in this process.
func (j shellRun) observe(ctx context.Context, detach []string) observerResult {
	if len(detach) > 0 {
		var output bytes.Buffer
		child := exec.Command(detach[0], detach[1:]...)
		child.Stdin, child.Stdout = bytes.NewReader(encode(j)), &output
		proctree.Detach(child)
		if err := child.Start(); err == nil {
			return readResult(child, &output)
		}
	}
	reply, err := j.run(ctx)
	if err != nil {
		return observerResult{Error: err.Error()}
	}
	return observerResult{Verb: reply.Verb}
}

func readResult(child *exec.Cmd, output *bytes.Buffer) observerResult {
	var result observerResult
	err := child.Wait()
	if err == nil {
		err = json.Unmarshal(output.Bytes(), &result)
	}
	if err != nil {
		return observerResult{Error: fmt.Sprintf("run it detached: %v", err)}
	}
	return result
}

// handle returns the observer's failure. It also logs any directive, which an observer cannot give.
func (r observerResult) handle(j shellRun, log *slog.Logger) error {
	if r.Verb != "" {
		log.Debug("reply ignored: this event only observes", "event", j.Event, "hook", j.Name, "verb", r.Verb)
	}
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

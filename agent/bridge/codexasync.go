package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/askhook/askhook/agent/internal/proctree"
	"github.com/askhook/askhook/openapi"
)

// Codex's default model asks without waiting. Such a question outlives its call
// and its turn, and each of a group is answered by itself. A detached waiter
// holds the leases, and hands each answer to the session with `codex queue`.
const (
	awaitEvent   = "askhook.await"
	queueTimeout = 30 * time.Second
)

// awaited is one question that the waiter is to wait for.
type awaited struct {
	ID   string `json:"id"`
	Mark string `json:"mark"`
}

func asyncCall(callID string, index int, question string) call {
	return newCall(fmt.Sprint(callID, "#", index), awaitEvent, strings.TrimSpace(question))
}

func (e *event) codexAsk(ctx context.Context) error {
	questions, whole := fitAll(questionsIn(e.Input))
	answerable := whole && len(e.config.Self) > 0 && !codexIsBatchFile()
	var waiting []awaited
	var err error
	group := "grp_" + ulid.Make().String()
	for i, asked := range askedIn(e.Input) {
		m := newMark(sessionPrompt, asyncCall(e.CallID, i, asked.request().Question))
		if questions[i].TerminalOnly = !answerable; len(questions) > 1 {
			questions[i].Group = group
		}
		pending, refusal := e.post(ctx, m, questions[i:i+1])
		if err = refusal; err != nil {
			break
		}
		waiting = append(waiting, awaited{ID: pending[0].Result().ID, Mark: m.name()})
	}
	if !answerable || len(waiting) == 0 {
		return err
	}
	return errors.Join(err, e.startWaiter(waiting))
}

// codexIsBatchFile reports whether cmd.exe would parse the arguments of
// `codex`, where a question's text could become a command.
func codexIsBatchFile() bool {
	path, _ := exec.LookPath("codex")
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

func (e *event) startWaiter(waiting []awaited) error {
	// A pipe, and not a reader for exec to copy from, since this process is about to exit.
	input, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer feed.Close()
	waiter := exec.Command(e.config.Self[0], e.config.Self[1:]...)
	waiter.Stdin = input
	proctree.Detach(waiter)
	if err := errors.Join(waiter.Start(), input.Close()); err != nil {
		return fmt.Errorf("start the waiter: %w", err)
	}
	job := payload{Name: awaitEvent, SessionID: e.SessionID, Cwd: e.Cwd, codexFields: codexFields{Awaited: waiting}}
	return errors.Join(json.NewEncoder(feed).Encode(job), waiter.Process.Release())
}

// codexAwait is the waiter.
func (e *event) codexAwait(ctx context.Context) error {
	failures := make([]error, len(e.Awaited))
	var waiters sync.WaitGroup
	var queue sync.Mutex
	for i, question := range e.Awaited {
		waiters.Go(func() {
			message, err := e.awaitAnswer(ctx, question)
			if message != "" {
				queue.Lock()
				defer queue.Unlock()
				err = e.codexQueue(ctx, message)
			}
			failures[i] = err
		})
	}
	waiters.Wait()
	return errors.Join(failures...)
}

// awaitAnswer returns the message for Codex, or nothing if there is no answer to hand on.
func (e *event) awaitAnswer(ctx context.Context, question awaited) (string, error) {
	if _, ok := parseMark(question.Mark); !ok {
		return "", errors.New("only askhook itself sends this event")
	}
	ctx, stop := whileWanted(ctx, func() bool { return e.state.has(question.Mark) })
	defer stop()
	pending, err := e.asker.Resume(ctx, question.ID)
	for err != nil && ctx.Err() == nil && !errors.As(err, new(*openapi.Problem)) && e.asker.Service != nil {
		time.Sleep(watchInterval) // The service is restarting.
		pending, err = e.asker.Resume(ctx, question.ID)
	}
	if err != nil {
		return "", err
	}
	result, err := pending.Wait(ctx)
	if err != nil {
		result = pending.Withdraw(ctx, openapi.ReasonInterrupted)
		e.note("question given up", err)
	}
	// If the mark is gone, the terminal was first.
	if !e.state.remove(question.Mark) || result.Responses() == nil {
		return "", nil
	}
	return "You asked: " + result.Question + "\nMy answer: " + strings.Join(result.Responses(), ", "), nil
}

func (e *event) codexQueue(ctx context.Context, message string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queueTimeout)
	defer cancel()
	output, err := proctree.Command(ctx, "codex", "queue", "--thread", e.SessionID, "--message", message).CombinedOutput()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("an answer did not reach Codex, so give it again there: codex queue: %w: %s", err, shorten(string(bytes.TrimSpace(output)), maxChoice))
	}
	return nil
}

// codexReplied withdraws the questions that a prompt answers in the terminal.
func (e *event) codexReplied(ctx context.Context) {
	_, replies, _ := strings.Cut(e.Prompt, "<send_user_message_question_reply>")
	var items []struct{ Question, QuestionItemID string }
	if json.NewDecoder(strings.NewReader(replies)).Decode(&items) != nil {
		return
	}
	for _, item := range items {
		// The id is a list: the tool, the call's id and the question's index.
		id := fields[[3]json.RawMessage](json.RawMessage(item.QuestionItemID))
		c := asyncCall(fields[string](id[1]), fields[int](id[2]), item.Question)
		if m, ok := find(e.state.marks(sessionPrompt), c, func(mark) bool { return true }); ok {
			e.state.remove(m.name())
		}
	}
	e.withdraw(ctx, openapi.ReasonAnsweredElsewhere)
}

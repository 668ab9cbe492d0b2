package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/bridge/internal/adapter"
	"github.com/askhook/askhook/agent/internal/proctree"
	"github.com/askhook/askhook/openapi"
)

const queueTimeout = 30 * time.Second

// questions reads the input of both ask tools. The async one calls a question's text its title.
func (p *Payload) questions() (questions []openapi.NewQuestion) {
	input := adapter.Lenient[struct {
		Questions []struct {
			Question, Title string
			Options         json.RawMessage
		}
	}](p.Input)
	for _, q := range input.Questions {
		questions = append(questions, openapi.NewQuestion{Question: cmp.Or(q.Question, q.Title), Choices: q.Options})
	}
	return questions
}

func (p *Payload) asyncQuestions() adapter.AsyncQuestions {
	// If codex is a batch file, cmd.exe parses its arguments, and could run a question's text as a command.
	program, _ := exec.LookPath("codex")
	extension := strings.ToLower(filepath.Ext(program))
	step := adapter.AsyncQuestions{Questions: p.questions(), TerminalOnly: extension == ".cmd" || extension == ".bat"}
	for i, q := range step.Questions {
		step.Calls = append(step.Calls, asyncCall(p.CallID, i, q.Question))
	}
	return step
}

func asyncCall(callID string, index int, question string) adapter.Call {
	return adapter.NewCall(fmt.Sprint(callID, "#", index), adapter.AwaitEvent, strings.TrimSpace(question))
}

// answeredIn returns the async questions that were answered in the terminal.
// Codex submits such answers as a prompt that holds a tagged JSON list.
func answeredIn(prompt string) (calls []adapter.Call) {
	_, list, _ := strings.Cut(prompt, "<send_user_message_question_reply>")
	var items []struct{ Question, QuestionItemID string }
	if json.NewDecoder(strings.NewReader(list)).Decode(&items) != nil {
		return nil
	}
	for _, item := range items {
		// The id is JSON too: a list of the tool, the call's id and the question's index.
		id := adapter.Lenient[[3]json.RawMessage]([]byte(item.QuestionItemID))
		calls = append(calls, asyncCall(adapter.Lenient[string](id[1]), adapter.Lenient[int](id[2]), item.Question))
	}
	return calls
}

// queue hands a message to the session with `codex queue`, even if ctx has ended.
func (p *Payload) queue(ctx context.Context, message string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queueTimeout)
	defer cancel()
	output, err := proctree.Command(ctx, "codex", "queue", "--thread", p.SessionID, "--message", message).CombinedOutput()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("an answer did not reach Codex, so give it again there: codex queue: %w: %.1000s", err, bytes.TrimSpace(output))
	}
	return nil
}

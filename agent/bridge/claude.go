package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
)

type claudeFields struct {
	PromptID    string `json:"prompt_id"`
	Subagent    string `json:"agent_id"`
	CommandName string `json:"command_name"`
	CommandArgs string `json:"command_args"`
	Error       string `json:"error"`
	IsInterrupt bool   `json:"is_interrupt"`
}

// claude handles an event of Claude Code. Its dialogs stay usable while a
// PermissionRequest hook runs, so that hook can wait for the tray.
func (e *event) claude(ctx context.Context) (*reply, error) {
	switch e.Name {
	case "SessionStart":
		return nil, e.startSession(ctx, e.Source)
	case "UserPromptSubmit":
		return nil, e.beginTurn(ctx, e.PromptID)
	case "UserPromptExpansion":
		e.claudeCommand(ctx)
	case "PreToolUse":
		return nil, e.beginCall(e.toolCall())
	case "PermissionRequest":
		return e.claudePermission(ctx)
	case "PostToolUse":
		return nil, e.endCall(ctx, e.toolCall(), e.claudeSucceeded)
	case "PostToolUseFailure":
		return nil, e.endCall(ctx, e.toolCall(), e.claudeFailed)
	case "Stop":
		return e.finishTurn(ctx, e.PromptID, e.LastReply), nil
	case "Interrupt":
		e.endTurn(ctx, hooks.TurnEnd{TurnID: e.PromptID, Outcome: hooks.Interrupted})
	case "StopFailure":
		e.endTurn(ctx, hooks.TurnEnd{TurnID: e.PromptID, Outcome: hooks.Failed, FinalResponse: e.LastReply, Error: e.Error})
	case "SessionEnd":
		return nil, e.endSession(ctx, e.Reason)
	}
	return nil, nil
}

func (e *event) claudeCommand(ctx context.Context) {
	if e.CommandName == "" {
		return
	}
	command := hooks.Command{
		Origin: e.origin, Surface: "cli", SessionKey: e.SessionID,
		Command: e.CommandName, AliasUsed: e.CommandName, ArgsRaw: e.CommandArgs,
	}
	if words := strings.Fields(e.Prompt); len(words) > 0 && strings.HasPrefix(words[0], "/") {
		command.AliasUsed = words[0][1:]
	}
	e.hooks.Observe(ctx, command)
}

// A permission is the reply to a PermissionRequest.
type permission struct {
	Event    string   `json:"hookEventName"`
	Decision decision `json:"decision"`
}

type decision struct {
	Behavior string         `json:"behavior"`
	Message  string         `json:"message,omitempty"`
	Input    map[string]any `json:"updatedInput,omitzero"`
}

func (e *event) claudePermission(ctx context.Context) (*reply, error) {
	if e.Tool == "" || isOurTool(e.Tool) {
		return nil, nil
	}
	m := newMark(turnPrompt, e.identify(e.toolCall()))
	if e.Subagent != "" { // It may work on in the background.
		m.kind = sessionPrompt
	}
	questions, decide := approvalFor(e.Tool, e.Input), e.claudeVerdict
	if e.Tool == "AskUserQuestion" {
		questions, decide = questionsIn(e.Input), e.claudeAnswers
	}
	results, err := e.ask(ctx, m, questions)
	if results == nil {
		return nil, err
	}
	return &reply{Permission: &permission{Event: e.Name, Decision: decide(results)}}, nil
}

func (e *event) claudeVerdict(results []clarify.Result) decision {
	switch result := results[0]; {
	case !result.Allowed():
		return decision{Behavior: "deny", Message: cmp.Or(result.Answer.Text, "The user denied this.")}
	case e.Tool == "ExitPlanMode": // A bare allow would be ignored.
		return decision{Behavior: "allow", Input: map[string]any{}}
	}
	return decision{Behavior: "allow"}
}

// claudeAnswers echoes the tool's input with the answers, as the terminal would
// write them: under each question's exact text, and joined with commas.
func (e *event) claudeAnswers(results []clarify.Result) decision {
	answers := map[string]string{}
	for i, asked := range askedIn(e.Input) {
		responses := results[i].Responses()
		for j, response := range responses {
			if results[i].MultiSelect && strings.Contains(response, ",") {
				responses[j] = strconv.Quote(response)
			}
		}
		answers[asked.Question] = strings.Join(responses, ", ")
	}
	input := map[string]any{}
	for name, value := range fields[map[string]json.RawMessage](e.Input) {
		input[name] = value
	}
	input["answers"] = answers
	return decision{Behavior: "allow", Input: input}
}

func (e *event) claudeSucceeded(began start) error {
	switch e.Tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		input := fields[toolInput](e.Input)
		path := e.resolve(cmp.Or(input.FilePath, input.NotebookPath))
		if strings.HasSuffix(filepath.ToSlash(filepath.Dir(path)), "/.claude/plans") { // Its own notes.
			return nil
		}
		return e.evidence.RecordEdit(path)
	case "Bash":
		input, result := fields[toolInput](e.Input), fields[struct {
			Interrupted      bool
			BackgroundTaskID string
			// Either one means that a status other than 0 was taken for success.
			ExitMeaning, ReturnCodeInterpretation string
		}](e.Response)
		if input.Background || result.Interrupted || result.BackgroundTaskID+result.ExitMeaning+result.ReturnCodeInterpretation != "" {
			return nil
		}
		return e.evidence.RecordRun(verify.Run{Command: input.Command, Dir: began.Dir, Started: began.Time})
	}
	return nil
}

func (e *event) claudeFailed(began start) error {
	status, output, _ := strings.Cut(e.Error, "\n")
	code, err := strconv.Atoi(strings.TrimPrefix(status, "Exit code "))
	if ranToItsEnd := e.Tool == "Bash" && !e.IsInterrupt && err == nil && code != 0; !ranToItsEnd {
		return nil
	}
	command := fields[toolInput](e.Input).Command
	return e.evidence.RecordRun(verify.Run{Command: command, Dir: began.Dir, Started: began.Time, ExitCode: code, Output: output})
}

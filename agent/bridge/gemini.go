package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/askhook/askhook/agent/verify"
)

type geminiFields struct {
	FinalResponse string `json:"prompt_response"`
	Notification  string `json:"notification_type"`
	Details       struct {
		Type       string `json:"type"`
		Title      string `json:"title"`
		Command    string `json:"command"`
		FileName   string `json:"fileName"`
		FilePath   string `json:"filePath"`
		FileDiff   string `json:"fileDiff"`
		Prompt     string `json:"prompt"`
		ServerName string `json:"serverName"`
		ToolName   string `json:"toolName"`
	} `json:"details"`
	MCP struct {
		ServerName string `json:"server_name"`
		ToolName   string `json:"tool_name"`
	} `json:"mcp_context"`
}

// gemini handles an event of Gemini CLI. It shows no dialog until the hook has
// exited, and takes no answer from one, so the bridge only notifies.
func (e *event) gemini(ctx context.Context) (*reply, error) {
	switch e.Name {
	case "SessionStart":
		return nil, e.startSession(ctx, e.Source)
	case "BeforeAgent":
		if e.state.remove(continuedFile) { // The gate's message comes back as a prompt.
			return nil, e.evidence.BeginTurn(e.Prompt)
		}
		return nil, e.beginTurn(ctx, "")
	case "BeforeTool":
		if e.Tool == "ask_user" {
			return nil, e.notify(ctx, newMark(turnPrompt, e.geminiCall()), questionsIn(e.Input))
		}
	case "Notification":
		return nil, e.geminiApproval(ctx)
	case "AfterTool":
		return nil, e.endCall(ctx, e.geminiCall(), e.geminiFinished)
	case "AfterAgent":
		answer := e.finishTurn(ctx, "", e.FinalResponse)
		if answer != nil && answer.Decision != "" {
			e.state.remove(continuedFile)
			e.note("turn not marked as continued", e.state.create(continuedFile, nil))
		}
		return answer, nil
	case "SessionEnd":
		return nil, e.endSession(ctx, e.Reason)
	}
	return nil, nil
}

// geminiCall identifies a call by the little that its confirmation repeats.
// There are no ids.
func (e *event) geminiCall() call {
	input := fields[toolInput](e.Input)
	switch {
	case e.Tool == "ask_user":
		return newCall("", e.Tool)
	case e.Tool == "run_shell_command":
		return newCall("", "exec", strings.TrimSpace(input.Command))
	case e.Tool == "write_file" || e.Tool == "replace":
		return newCall("", "edit", e.resolve(input.FilePath))
	case e.MCP.ServerName != "":
		return newCall("", "mcp", e.MCP.ServerName, e.MCP.ToolName)
	}
	return newCall("", "other")
}

func (e *event) geminiApproval(ctx context.Context) error {
	d := e.Details
	// A question was shown at BeforeTool, which has its text.
	if e.Notification != "ToolPermission" || d.Type == "ask_user" || isOurTool(mcpToolName(d.ServerName, d.ToolName)) {
		return nil
	}
	c, questions := newCall("", "other"), approval(cmp.Or(d.Title, "Allow this tool call?"), d.Prompt)
	switch d.Type {
	case "exec":
		c, questions = newCall("", d.Type, strings.TrimSpace(d.Command)), approval("Run this command?", d.Command)
	case "edit":
		c, questions = newCall("", d.Type, e.resolve(d.FilePath)), approval("Edit "+d.FileName+"?", d.FileDiff)
	case "mcp":
		c, questions = newCall("", d.Type, d.ServerName, d.ToolName), approval("Use the tool "+d.ToolName+" of "+d.ServerName+"?", "")
	}
	return e.notify(ctx, newMark(turnPrompt, c), questions)
}

func mcpToolName(server, tool string) string { return "mcp__" + server + "__" + tool }

func (e *event) geminiFinished(start) error {
	input, result := fields[toolInput](e.Input), fields[struct {
		LLMContent string
		Error      json.RawMessage
	}](e.Response)
	if len(result.Error) > 0 && string(result.Error) != "null" {
		return nil
	}
	switch e.Tool {
	case "write_file", "replace":
		return e.evidence.RecordEdit(e.resolve(input.FilePath))
	case "run_shell_command":
		if run, ok := geminiRun(result.LLMContent); ok {
			run.Command, run.Dir = input.Command, cmp.Or(e.resolve(input.Dir), e.Cwd)
			return e.evidence.RecordRun(run)
		}
	}
	return nil
}

// geminiRun reads the text that the model gets for a command: its output, and
// then a line for each thing of note. It reports false for a command that was
// cancelled, killed or left running.
func geminiRun(text string) (run verify.Run, ok bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	text, ok = strings.CutPrefix(text, "Output: ")
	lines := strings.Split(text, "\n")
	for i, line := range slices.Backward(lines) {
		switch name, value, _ := strings.Cut(line, ": "); name {
		case "Process Group PGID", "Background PIDs":
		case "Signal":
			return run, false
		case "Exit Code":
			code, err := strconv.Atoi(value)
			return verify.Run{ExitCode: code, Output: strings.Join(lines[:i], "\n")}, err == nil
		default:
			return run, ok
		}
	}
	return run, ok
}

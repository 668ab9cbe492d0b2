package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
)

// transcriptTail is how far from its end a transcript is searched for a call
// that has just finished.
const transcriptTail = 4 << 20

type codexFields struct {
	TurnID string `json:"turn_id"`
	Remote bool   `json:"tool_target_is_remote"`
	// Awaited comes from the bridge itself, with [awaitEvent].
	Awaited []awaited `json:"askhook_awaited,omitempty"`
}

// codex handles an event of Codex. It shows no dialog until the hook has
// exited, so no hook waits for a person.
func (e *event) codex(ctx context.Context) (*reply, error) {
	switch e.Name {
	case "SessionStart":
		return nil, e.startSession(ctx, e.Source)
	case "UserPromptSubmit":
		e.codexReplied(ctx)
		return nil, e.beginTurn(ctx, e.TurnID)
	case "PreToolUse":
		switch e.Tool {
		case "request_user_input_async":
			return nil, e.codexAsk(ctx)
		case "request_user_input":
			return nil, e.notify(ctx, newMark(turnPrompt, e.toolCall()), questionsIn(e.Input))
		}
		return nil, e.beginCall(e.toolCall())
	case "PermissionRequest":
		if e.Tool != "" && !isOurTool(e.Tool) {
			return nil, e.notify(ctx, newMark(turnPrompt, e.identify(e.toolCall())), approvalFor(e.Tool, e.Input))
		}
	case "PostToolUse":
		return nil, e.endCall(ctx, e.toolCall(), e.codexFinished)
	case "Stop":
		return e.finishTurn(ctx, e.TurnID, e.LastReply), nil
	case "Interrupt":
		e.endTurn(ctx, hooks.TurnEnd{TurnID: e.TurnID, Outcome: hooks.Interrupted})
	case "SessionEnd":
		return nil, e.endSession(ctx, e.Reason)
	case awaitEvent:
		return nil, e.codexAwait(ctx)
	}
	return nil, nil
}

func (e *event) codexFinished(began start) error {
	switch {
	case e.Remote:
	case e.Tool == "apply_patch":
		status, reported := strings.CutPrefix(fields[string](e.Response), "Exit code: ")
		if !reported || strings.HasPrefix(status, "0") {
			return e.evidence.RecordEdit(e.patchedPaths()...)
		}
	case e.Tool == "Bash":
		if item := e.codexItem(); item.ExitCode != nil {
			return e.evidence.RecordRun(verify.Run{
				Command: fields[toolInput](e.Input).Command, Dir: cmp.Or(item.dir(), began.Dir), Started: began.Time,
				ExitCode: *item.ExitCode, Output: fields[string](e.Response),
			})
		}
	}
	return nil
}

func (e *event) patchedPaths() []string {
	var paths []string
	for line := range strings.Lines(fields[toolInput](e.Input).Command) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, header); ok {
				paths = append(paths, e.resolve(strings.TrimSpace(path)))
			}
		}
	}
	return paths
}

// A transcriptItem is a command as Codex's transcript has it. Only there can
// its exit code be found.
type transcriptItem struct {
	ID       string `json:"id"`
	Cwd      string `json:"cwd"`
	ExitCode *int   `json:"exit_code"`
}

func (item transcriptItem) dir() string {
	address, err := url.Parse(item.Cwd)
	if err != nil || address.Scheme != "file" {
		return item.Cwd
	}
	if onDrive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(onDrive) != "" {
		return onDrive
	}
	return address.Path
}

// codexItem finds this call in the transcript. The format is Codex's own
// business, so if it is not there, the command proves nothing.
func (e *event) codexItem() transcriptItem {
	if e.CallID == "" {
		return transcriptItem{}
	}
	for _, line := range slices.Backward(bytes.Split(tail(e.Transcript, transcriptTail), []byte("\n"))) {
		if !bytes.Contains(line, []byte(e.CallID)) {
			continue
		}
		record := fields[struct {
			Payload struct {
				Type string
				Item transcriptItem
			}
		}](json.RawMessage(line))
		if record.Payload.Type == "item_completed" && record.Payload.Item.ID == e.CallID {
			return record.Payload.Item
		}
	}
	return transcriptItem{}
}

// tail returns the end of a regular file, or nothing.
func tail(path string, limit int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content := make([]byte, min(limit, info.Size()))
	n, _ := file.ReadAt(content, info.Size()-int64(len(content)))
	return content[:n]
}

package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/bridge/internal/bridgetest"
	"github.com/askhook/askhook/openapi"
)

type with = bridgetest.With

func TestPromptsOnlyNotify(t *testing.T) {
	r := bridgetest.Served(t, "codex")
	r.ExpectNotification(
		func() { r.Send("pre-tool-request-user-input"); r.Send("post-tool-bash-ok") },
		func() { r.Send("post-tool-request-user-input") },
		"Which database?", "Add login?")
	r.ExpectNotification(
		func() { r.Send("permission-request-bash"); r.Send("post-tool-bash-ok") },
		func() { r.Send("post-tool-bash-ok", bridgetest.Bash("touch allowed.txt")) },
		"Run this command?touch allowed.txt")
}

func TestOurOwnMCPToolsRaiseNoSecondPrompt(t *testing.T) {
	r := bridgetest.Served(t, "codex")
	r.Send("permission-request-mcp", with{"tool_name": "mcp__askhook__clarify"})
	r.Send("permission-request-mcp", with{"tool_name": "mcp__askhook__clarify_wait"})
	r.ExpectEvents(openapi.TypeApproval)
}

func TestAnAsyncQuestionOutlivesItsTurnUntilTheTerminalAnswersIt(t *testing.T) {
	r := bridgetest.Served(t, "codex")
	for _, name := range []string{"pre-tool-request-user-input-async", "post-tool-request-user-input-async", "stop"} {
		r.Send(name)
	}
	asked := r.Pending(2)
	r.Expect("terminal_only, with no Config.Self to wait", true, asked[0].TerminalOnly)
	r.Send("user-prompt-async-answer")
	r.ExpectCancelled(openapi.ReasonAnsweredElsewhere, asked[0])
	r.Pending(1)
}

func TestAnExitCodeIsFoundFarBackInTheTranscript(t *testing.T) {
	r := bridgetest.New(t, "codex")
	r.Config.Verify.OnStop = "true"
	transcript := filepath.Join(t.TempDir(), "rollout.jsonl")
	lines := `{"payload":{"type":"item_completed","item":{"id":"call_0012","exit_code":3}}}` + strings.Repeat("\n{}", 1<<20)
	bridgetest.Check(t, os.WriteFile(transcript, []byte(lines), 0o600))
	r.Send("post-tool-apply-patch")
	r.Send("post-tool-bash-failed", bridgetest.Bash("go test ./..."), with{"transcript_path": transcript})
	r.ExpectIn(r.SentBack("stop"), "exited with 3")
}

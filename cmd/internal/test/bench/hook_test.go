//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// hookSettings is a settings file such as a user of an outside agent has.
const hookSettings = `_config_version: 31
retention: 14d
companion:
  remind_after: 10m
agent:
  verify_on_stop: true
  verify_commands: ["make check"]
hooks:
  on_clarify:
    - command: notify-send askhook
      timeout: 5s
mcp_servers:
  docs:
    url: https://docs.example.com/mcp
`

// TestHook times the whole process that an outside agent runs after a tool call,
// beside an empty Go program.
func TestHook(t *testing.T) {
	service := rig.Serve(t)
	service.Write("config.yaml", hookSettings)
	project := filepath.Join(service.User, "shop")
	rig.Check(t, os.MkdirAll(filepath.Join(project, ".git"), 0o700))
	cwd, file := rig.Must(json.Marshal(project))(t), rig.Must(json.Marshal(filepath.Join(project, "price.go")))(t)
	common := `{"hook_event_name":"PostToolUse","session_id":%q,"tool_use_id":"toolu_1","cwd":` + string(cwd)
	payloads := []string{
		common + `,"tool_name":"Edit","tool_input":{"file_path":` + string(file) + `,"old_string":"a","new_string":"b"},"tool_response":{}}`,
		common + `,"tool_name":"Bash","tool_input":{"command":"go test ./..."},"tool_response":{"stdout":"ok","stderr":"","interrupted":false}}`,
	}

	emptyProgram, thinProgram := rig.Build(t, "cmd/internal/test/bench/testdata/empty"), rig.Build(t, "cmd/askhook-hook")

	// The three are interleaved, so that a change in the machine's load reaches them alike.
	var empty, thin, full []time.Duration
	for n := range scaled(200) {
		payload := payloads[n%len(payloads)]
		empty = append(empty, timeRun(t, service.Program(emptyProgram), payload))
		thin = append(thin, timeRun(t, service.Program(thinProgram, "claude"), fmt.Sprintf(payload, "thin")))
		full = append(full, timeRun(t, service.Command("hook", "claude"), fmt.Sprintf(payload, "full")))
	}
	// A hook exits with 0 whatever happens, so see that both did their work.
	if ledgers, _ := filepath.Glob(service.Path("sessions", "*.ledger.jsonl")); len(ledgers) != 2 {
		t.Fatalf("want evidence from each hook, got %q", ledgers)
	}
	if problems, err := os.ReadFile(service.Path("logs", "hook.log")); err == nil {
		t.Fatalf("a hook failed: %s", problems)
	}
	note(t, "an empty Go program, p50", milliseconds(percentile(empty, 50)), "ms")
	note(t, "askhook-hook, p50", milliseconds(percentile(thin, 50)), "ms")
	atMost(t, "askhook-hook over an empty program", float64(percentile(thin, 50))/float64(percentile(empty, 50)), 3, "times")
	atMost(t, "askhook hook, p50", milliseconds(percentile(full, 50)), 20, "ms")
	note(t, "askhook hook, p99", milliseconds(percentile(full, 99)), "ms")
}

// timeRun does without rig.Start, whose own cost would flatter the ratio.
func timeRun(t *testing.T, cmd *exec.Cmd, input string) time.Duration {
	cmd.Stdin = strings.NewReader(input)
	start := time.Now()
	rig.Check(t, cmd.Run())
	return time.Since(start)
}

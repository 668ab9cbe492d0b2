//go:build bench

package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// TestReady times the very first start, which also makes the store and the tokens.
func TestReady(t *testing.T) {
	rig.Askhook(t)
	var times []time.Duration
	for range 9 {
		start := time.Now()
		service := rig.Serve(t)
		rig.Must(service.Admin.GetHealthWithResponse(t.Context()))(t)
		times = append(times, time.Since(start))
		service.Stop()
	}
	atMost(t, "start to first reply, p50", milliseconds(percentile(times, 50)), 200, "ms")
}

// TestIdle watches a service as it is for most of a day: it has delivered a
// question, and an agent waits for the answer.
func TestIdle(t *testing.T) {
	service, receiver := rig.Serve(t), rig.NewReceiver(t, nil)
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
	service.Start("ask", "Which database?")
	receiver.Await(openapi.TypeClarify, 1)
	// Go wakes once for each deadline of those requests, even though it was met.
	// The last is 30 seconds on, and the kept connection closes at 50.
	time.Sleep(32 * time.Second)

	pid, span := service.Process.PID(), scaled(15*time.Second)
	before := wakeUps(t, pid)
	time.Sleep(span)
	// One timer wakes several threads, so even a poll every few seconds would miss this.
	atMost(t, "wake-ups", (wakeUps(t, pid)-before)/span.Seconds(), 1, "/s")
	atMost(t, "memory", residentMiB(t, pid), 40, "MiB")
}

// TestHook times the whole process that an outside agent runs after a tool call.
func TestHook(t *testing.T) {
	service := rig.Serve(t)
	project := filepath.Join(service.User, "shop")
	rig.Check(t, os.MkdirAll(filepath.Join(project, ".git"), 0o700))
	cwd, file := rig.Must(json.Marshal(project))(t), rig.Must(json.Marshal(filepath.Join(project, "price.go")))(t)
	common := `{"hook_event_name":"PostToolUse","session_id":"bench","tool_use_id":"toolu_1","cwd":` + string(cwd)
	payloads := []string{
		common + `,"tool_name":"Edit","tool_input":{"file_path":` + string(file) + `,"old_string":"a","new_string":"b"},"tool_response":{}}`,
		common + `,"tool_name":"Bash","tool_input":{"command":"go test ./..."},"tool_response":{"stdout":"ok","stderr":"","interrupted":false}}`,
	}

	var times []time.Duration
	for n := range scaled(200) {
		times = append(times, timeRun(t, service.Command("hook", "claude"), payloads[n%len(payloads)]))
	}
	// The hook exits with 0 whatever happens, so see that it did its work.
	if ledgers, _ := os.ReadDir(service.Path("sessions")); len(ledgers) == 0 {
		t.Fatal("the hook recorded no evidence")
	}
	atMost(t, "askhook hook, p50", milliseconds(percentile(times, 50)), 20, "ms")
	note(t, "askhook hook, p99", milliseconds(percentile(times, 99)), "ms")
}

func timeRun(t *testing.T, cmd *exec.Cmd, input string) time.Duration {
	cmd.Stdin = strings.NewReader(input)
	start := time.Now()
	rig.Start(t, cmd).Wait().OK()
	return time.Since(start)
}

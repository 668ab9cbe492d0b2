package mcp

import (
	"os"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
)

func TestCloseEndsAServerAndWhatItStarted(t *testing.T) {
	r := newPoolRig(t)
	pids := []string{r.text("pid"), r.text("spawn")}
	r.pool.Close()
	for _, pid := range pids {
		eventually(t, "process "+pid+" to end", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
	r.expectFailure(r.call("echo", ""), "shut down")
}

func TestASilentServerCostsOneTimeout(t *testing.T) {
	r := newPoolRig(t)
	r.entry.Env["FIXTURE"] = "idle"
	result, _ := r.pool.CallMCP(t.Context(), "notifier", "far", "echo", openapi.MCPCall{TimeoutSeconds: 1})
	r.expectFailure(result, "still connecting: timed out after 1 s")
}

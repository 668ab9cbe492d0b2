//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// residentMiB is a process's memory now, its program's pages included.
func residentMiB(t *testing.T, pid int) float64 {
	return statusField(t, fmt.Sprintf("/proc/%d/status", pid), "VmRSS") / 1024
}

// peakMiB is the most that residentMiB has ever been.
func peakMiB(t *testing.T, pid int) float64 {
	return statusField(t, fmt.Sprintf("/proc/%d/status", pid), "VmHWM") / 1024
}

// wakeUps counts the times that any thread of a process has gone to sleep.
func wakeUps(t *testing.T, pid int) (count float64) {
	for _, thread := range rig.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid)))(t) {
		count += statusField(t, thread, "voluntary_ctxt_switches")
	}
	return count
}

func statusField(t *testing.T, file, name string) float64 {
	t.Helper()
	_, rest, found := strings.Cut(string(rig.Must(os.ReadFile(file))(t)), "\n"+name+":")
	if !found {
		t.Fatalf("%s has no %s", file, name)
	}
	return rig.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))(t)
}

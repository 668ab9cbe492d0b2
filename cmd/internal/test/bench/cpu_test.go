//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// cpuTime is the processor time that a process has used.
func cpuTime(t *testing.T, pid int) time.Duration { return rig.Must(readCPUClock(pid))(t) }

// readCPUClock is far finer than the hundredths of a second in /proc.
func readCPUClock(pid int) (time.Duration, error) {
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|2), &used) // The clock's id, as clock_getcpuclockid makes it.
	return time.Duration(used.Nano()), err
}

// cpuTimeWithChildren adds that of a process's children, living and ended.
func cpuTimeWithChildren(t *testing.T, pid int) time.Duration {
	total := cpuTime(t, pid)
	for _, file := range rig.Must(filepath.Glob("/proc/[0-9]*/stat"))(t) {
		stat, err := os.ReadFile(file)
		if err != nil {
			continue // It has ended.
		}
		// The fields after the name begin with the third: see proc_pid_stat(5).
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		field := func(n int) int { return rig.Must(strconv.Atoi(fields[n-3]))(t) }
		const parent, childrenUser, childrenSystem = 4, 16, 17
		if file == fmt.Sprintf("/proc/%d/stat", pid) {
			total += time.Duration(field(childrenUser)+field(childrenSystem)) * 10 * time.Millisecond
		} else if field(parent) == pid {
			used, _ := readCPUClock(rig.Must(strconv.Atoi(filepath.Base(filepath.Dir(file))))(t)) // Zero if it has ended.
			total += used
		}
	}
	return total
}

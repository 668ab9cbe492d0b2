//go:build e2e

package durability

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

const mayMount = "DURABILITY_MAY_MOUNT"

func TestARealFullDiskIsRefusedHonestly(t *testing.T) {
	if os.Getenv(mayMount) == "" {
		rerunWithOwnMounts(t)
		return
	}
	home := rig.NewHome(t)
	rig.Check(t, os.Mkdir(home.Dir, 0o700))
	rig.Check(t, unix.Mount("tmpfs", home.Dir, "tmpfs", 0, "size=16m,mode=0700"))
	t.Cleanup(func() { rig.Check(t, unix.Unmount(home.Dir, unix.MNT_DETACH)) })

	runOutOfSpace(t, home.Serve(), "disk is full",
		func() { home.Write("ballast", string(make([]byte, 13<<20))) },
		func() { rig.Check(t, os.Remove(home.Path("ballast"))) })
}

// rerunWithOwnMounts runs the test again in a namespace of its own, where it
// may mount without being root, and where no mount can outlive it.
func rerunWithOwnMounts(t *testing.T) {
	rig.Askhook(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mayMount+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Fatalf("in a user namespace, which this test needs: %v\n%s", err, output)
	}
}

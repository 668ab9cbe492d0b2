//go:build e2e

package durability

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/askhook/askhook/cmd/internal/rig"
)

func TestARealFullDiskIsRefusedHonestly(t *testing.T) {
	home := rig.NewHome(t)
	rig.Check(t, os.Mkdir(home.Dir, 0o700))
	if err := unix.Mount("tmpfs", home.Dir, "tmpfs", 0, "size=16m,mode=0700"); err != nil {
		t.Fatalf("mount a small disk: %v. Run this test as root, or under `unshare --map-root-user --mount`.", err)
	}
	t.Cleanup(func() { rig.Check(t, unix.Unmount(home.Dir, unix.MNT_DETACH)) })

	runOutOfSpace(t, home.Serve(),
		func() { home.Write("ballast", string(make([]byte, 13<<20))) },
		func() { rig.Check(t, os.Remove(home.Path("ballast"))) })
}

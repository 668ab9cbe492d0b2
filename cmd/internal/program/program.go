// Package program knows the running program: its version, its path, the
// programs that are installed with it, and the signals that end it.
package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
)

// version is set by the Makefile.
var version string

// Version returns what the build set, or else what `go install` recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// Path returns the absolute path of the running askhook. It prefers the name by
// which it is run to the file behind a link, which may move with each upgrade.
func Path() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find askhook's own path: %w", err)
	}
	running, _ := os.Stat(path)
	for _, name := range []string{"askhook", os.Args[0]} {
		found, _ := exec.LookPath(name)
		if info, err := os.Stat(found); err == nil && os.SameFile(info, running) {
			return filepath.Abs(found)
		}
	}
	return path, nil
}

// Tray returns the path of askhook-tray. It prefers the one beside this program,
// which is of the same version, to one on the PATH.
func Tray() (string, error) {
	const name = "askhook-tray"
	self, unknown := os.Executable()
	if file, err := filepath.EvalSymlinks(self); unknown == nil && err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(file), name)); err == nil {
			return beside, nil
		}
	}
	return exec.LookPath(name)
}

// StopSignals returns SIGTERM, and SIGHUP unless that is ignored, as it is under nohup.
func StopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
}

// UntilInterrupted returns a context that ends on Ctrl-C or one of the
// [StopSignals]. A second signal ends the process.
func UntilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, append(StopSignals(), os.Interrupt)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

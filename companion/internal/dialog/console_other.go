//go:build !windows

package dialog

import "os/exec"

func hideConsole(*exec.Cmd) {}

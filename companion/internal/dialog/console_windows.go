package dialog

import (
	"os/exec"
	"syscall"
)

// hideConsole keeps PowerShell from opening a console window beside the dialog.
func hideConsole(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}

// Package dialog asks for a line of text in the system's own dialog. An agent's
// text reaches each program as data, never as part of a script.
package dialog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Request is what a dialog shows. Draft is the field's first content.
type Request struct {
	Title, Text, Draft string
}

// Ask shows the dialog until the person closes it or ctx ends. It returns what
// they typed, or "" if they cancelled. After an error no dialog was shown.
func Ask(ctx context.Context, request Request) (string, error) {
	args, env := command(request, runtime.GOOS, os.Getenv)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.WaitDelay = time.Second
	hideConsole(cmd)

	typed, err := cmd.Output()
	exit, _ := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return strings.TrimSpace(strings.TrimPrefix(string(typed), "\uFEFF")), nil
	case ctx.Err() != nil, args[0] == "zenity" && exit != nil && exit.ExitCode() == zenityCancelled:
		return "", nil //nolint:nilerr // Closing the dialog is no failure.
	}
	return "", fmt.Errorf("run %s: %w", args[0], err)
}

const zenityCancelled = 1

const appleScript = `on run argv
	activate
	try
		return text returned of (display dialog (item 2 of argv) with title (item 1 of argv) default answer (item 3 of argv) buttons {"Cancel", "Send"} default button "Send" cancel button "Cancel")
	on error number -128
		return ""
	end try
end run`

const powerShellScript = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; ` +
	`Add-Type -AssemblyName Microsoft.VisualBasic; ` +
	`[Console]::Write([Microsoft.VisualBasic.Interaction]::InputBox($env:ASKHOOK_DIALOG_TEXT, $env:ASKHOOK_DIALOG_TITLE, [string]$env:ASKHOOK_DIALOG_DRAFT))`

// command returns a system's command line, and what to add to its environment.
func command(r Request, system string, getenv func(string) string) (args, env []string) {
	switch system {
	case "darwin":
		return []string{"osascript", "-e", appleScript, "--", r.Title, r.Text, r.Draft}, nil
	case "windows":
		text := strings.ReplaceAll(r.Text, "&", "&&") // Its label reads one as a mnemonic.
		return []string{"powershell.exe", "-NoProfile", "-NonInteractive", "-Command", powerShellScript},
			[]string{"ASKHOOK_DIALOG_TITLE=" + r.Title, "ASKHOOK_DIALOG_TEXT=" + text, "ASKHOOK_DIALOG_DRAFT=" + r.Draft}
	}
	// zenity reads backslashes as escapes and underscores as mnemonics.
	text := strings.NewReplacer(`\`, `\\`, "_", "__").Replace(r.Text)
	args = []string{"zenity", "--entry", "--width=480", "--ok-label=Send", "--title=" + r.Title, "--text=" + text, "--entry-text=" + r.Draft}
	if !hasUTF8Locale(getenv) { // It refuses any other text than ASCII.
		env = []string{"LC_ALL=C.UTF-8"}
	}
	return args, env
}

func hasUTF8Locale(getenv func(string) string) bool {
	locales := []string{getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")}
	set := slices.IndexFunc(locales, func(locale string) bool { return locale != "" })
	return set >= 0 && strings.Contains(strings.ReplaceAll(strings.ToLower(locales[set]), "-", ""), "utf8")
}

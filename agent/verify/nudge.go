package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/askhook/askhook/agent/internal/files"
)

const (
	maxListedPaths  = 8
	maxListedChecks = 6
)

const instructions = `Run the checks that fit the change and fix what they find. Let the check's own exit status end the command: ` +
	`a pipe, "|| true" or a background run proves nothing. If you cannot check this work, say why, and do not call it verified.`

const guidance = `Before you finish, read your diff as a reviewer would: keep it to what was asked, follow the style around it, ` +
	`and remove leftovers and repetition. Never weaken a test to make it pass. If the user wants to judge a design or a draft first, ` +
	`say so and leave the checks until then.`

// nudge writes verify-on-stop's one message about the workspaces that do not pass.
func nudge(workspaces []*workspaceStatus, settings Settings) string {
	var text strings.Builder
	text.WriteString("[askhook verify-on-stop] You changed code in this turn, and there is no fresh passing check for it.\n")
	room := maxListedPaths
	for _, w := range workspaces {
		fmt.Fprintf(&text, "\nWorkspace: %s\nState: %s (%s)\n", w.root, w.state(), w.state().meaning())
		listed := w.changed[:min(room, len(w.changed))]
		room -= len(listed)
		writeList(&text, "Changed", listed)
		if more := len(w.changed) - len(listed); more > 0 {
			fmt.Fprintf(&text, "(changed files not listed: %d)\n", more)
		}
		writeList(&text, "Checks to run", suggestions(w, settings.Commands))
		for _, run := range w.failures() {
			fmt.Fprintf(&text, "The last %s run exited with %d: %s\n", run.Kind, *run.ExitCode, run.Command)
			if run.Text != "" {
				fmt.Fprintf(&text, "Its output ended:\n    %s\n", strings.ReplaceAll(run.Text, "\n", "\n    "))
			}
		}
	}
	text.WriteString("\n" + instructions)
	if !settings.NoGuidance {
		text.WriteString("\n\n" + guidance)
	}
	return text.String()
}

func (s state) meaning() string {
	switch s {
	case failed:
		return "a check failed, and has not passed since"
	case stale:
		return "the code changed after the last passing check"
	}
	return "no check has run"
}

func writeList(text *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(text, "%s:\n- %s\n", heading, strings.Join(items, "\n- "))
	}
}

// suggestions returns the user's own checks, then those of the projects that
// hold the changed files, then those of the workspace's root.
func suggestions(w *workspaceStatus, configured []string) []string {
	var projects []string
	for _, path := range w.changed {
		dir := nearestWith(files.RealPath(filepath.Dir(path)), projectFiles...)
		if strings.HasPrefix(dir, w.root+string(filepath.Separator)) && !slices.Contains(projects, dir) {
			projects = append(projects, dir)
		}
	}
	commands := slices.Clone(configured)
	for _, dir := range append(projects, w.root) {
		prefix := ""
		if quoted, err := syntax.Quote(dir, syntax.LangBash); err == nil && dir != w.root {
			prefix = "cd " + quoted + " && "
		}
		for _, check := range checksIn(dir) {
			if len(commands) < maxListedChecks && !slices.Contains(commands, prefix+check) {
				commands = append(commands, prefix+check)
			}
		}
	}
	return commands
}

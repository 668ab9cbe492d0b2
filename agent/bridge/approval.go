package bridge

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
)

func approval(question, detail string) []openapi.NewQuestion {
	return []openapi.NewQuestion{{Kind: openapi.KindApproval, Question: question, Detail: detail}}
}

// approvalFor words a request for permission from Claude Code or Codex. Its
// detail holds all of the input that bears on what the tool will do.
func approvalFor(tool string, input json.RawMessage) []openapi.NewQuestion {
	args := arguments(fields[map[string]json.RawMessage](input))
	question, detail := "Use the tool "+tool+"?", ""
	switch tool {
	case "Bash":
		question, detail = "Run this command?", args.take("command")
		args.drop("description", "timeout")
		args.dropIfOff("run_in_background", "dangerouslyDisableSandbox")
	case "apply_patch":
		question, detail = "Apply this patch?", args.take("command")
	case "Edit":
		path := args.take("file_path")
		question = "Edit " + filepath.Base(path) + "?"
		detail = path + replacement(args.take("old_string"), args.take("new_string"))
		args.dropIfOff("replace_all")
	case "Write":
		path := args.take("file_path")
		question, detail = "Write "+filepath.Base(path)+"?", path+prefixLines("+ ", args.take("content"))
	case "ExitPlanMode":
		question, detail = "Go ahead with this plan?", args.take("plan")
		args.drop("planFilePath")
	}
	if args == nil {
		return approval(question, string(input))
	}
	lines := []string{detail}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		var value bytes.Buffer
		_ = json.Compact(&value, args[name]) // It was decoded from JSON.
		lines = append(lines, name+": "+value.String())
	}
	return approval(question, strings.TrimPrefix(strings.Join(lines, "\n"), "\n"))
}

// arguments are those of a tool's that are yet to be shown.
type arguments map[string]json.RawMessage

// take removes an argument and returns it, if it is a string.
func (a arguments) take(name string) string {
	var text string
	if json.Unmarshal(a[name], &text) == nil {
		delete(a, name)
	}
	return text
}

func (a arguments) drop(names ...string) {
	for _, name := range names {
		delete(a, name)
	}
}

// dropIfOff drops switches that are off by default. Any other false may matter.
func (a arguments) dropIfOff(names ...string) {
	for _, name := range names {
		if string(a[name]) == "false" {
			delete(a, name)
		}
	}
}

// replacement shows an edit as a diff. A line break that only one side ends
// with joins or splits lines of the file, so it is shown too.
func replacement(before, after string) string {
	const unended = "\n\\ No line break at the end"
	removed, added := prefixLines("- ", before), prefixLines("+ ", after)
	switch ended, ends := strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n"); {
	case before == "" || after == "":
	case ended && !ends:
		added += unended
	case ends && !ended:
		removed += unended
	}
	return removed + added
}

// prefixLines starts each line of text on a new line, after the prefix.
func prefixLines(prefix, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString("\n" + prefix + strings.TrimSuffix(line, "\n"))
	}
	return lines.String()
}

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
	case "apply_patch":
		question, detail = "Apply this patch?", args.take("command")
	case "Edit":
		path := args.take("file_path")
		question = "Edit " + filepath.Base(path) + "?"
		detail = path + prefixLines("- ", args.take("old_string")) + prefixLines("+ ", args.take("new_string"))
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
	if tool == "Bash" || tool == "Edit" {
		maps.DeleteFunc(args, func(_ string, value json.RawMessage) bool { return string(value) == "false" })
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

// prefixLines starts each line of text on a new line, after the prefix.
func prefixLines(prefix, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString("\n" + prefix + strings.TrimSuffix(line, "\n"))
	}
	return lines.String()
}

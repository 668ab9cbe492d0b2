package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// RunCommand is the question of every approval of a shell command.
const RunCommand = "Run this command?"

// Approval returns the one question of a request for permission.
func Approval(question, detail string) []openapi.NewQuestion {
	return []openapi.NewQuestion{{Kind: openapi.KindApproval, Question: question, Detail: detail}}
}

// Arguments are the arguments of a tool that an approval's detail does not show yet.
type Arguments map[string]json.RawMessage

// ToolApproval words a request to use a tool. Describe returns the question and
// the start of the detail, or two empty strings for a tool that it does not know.
// Each argument that it leaves in args is listed too, so that the person sees all that they allow.
func ToolApproval(t ToolUse, describe func(tool string, args Arguments) (question, detail string)) []openapi.NewQuestion {
	args := Lenient[Arguments](t.Input)
	question, detail := describe(t.Tool, args)
	question = cmp.Or(question, "Use the tool "+t.Tool+"?")
	if args == nil { // The input is not a JSON object.
		return Approval(question, string(t.Input))
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		var value bytes.Buffer
		_ = json.Compact(&value, args[name]) // It was decoded from JSON.
		detail += "\n" + name + ": " + value.String()
	}
	return Approval(question, strings.TrimPrefix(detail, "\n"))
}

// Take removes an argument and returns it, if it is a string.
func (a Arguments) Take(name string) (text string) {
	if json.Unmarshal(a[name], &text) == nil {
		delete(a, name)
	}
	return text
}

// TakeCommand takes a shell tool's command, and drops what does not change its effect.
func (a Arguments) TakeCommand() string {
	delete(a, "description")
	delete(a, "timeout")
	a.DropIfFalse("run_in_background", "dangerouslyDisableSandbox")
	return a.Take("command")
}

// DropIfFalse removes the named switches where they are false. Name only those
// whose default is false: any other false may matter to the person.
func (a Arguments) DropIfFalse(names ...string) {
	maps.DeleteFunc(a, func(name string, value json.RawMessage) bool {
		return slices.Contains(names, name) && string(value) == "false"
	})
}

// Diff shows an edit, starting on a new line. If only one side ends with a line
// break, the edit joins or splits lines of the file, so that is shown too.
func Diff(before, after string) string {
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

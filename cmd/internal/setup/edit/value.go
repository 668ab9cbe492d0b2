package edit

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Quote returns text as a JSON string, which TOML and YAML also accept.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}

// A scalar is a number, a boolean or a date, as text. Each decoder has its own
// types for these, and NaN does not equal itself.
type scalar string

// comparableForm rewrites decoded data so that equal documents are deeply equal.
func comparableForm(data any) any {
	switch value := data.(type) {
	case nil, string:
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[key] = comparableForm(member)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = comparableForm(item)
		}
		return items
	default:
		return scalar(fmt.Sprint(value))
	}
	return data
}

// fromJSON decodes a value that is about to be written. One that is not valid
// JSON gives nil, which the edit's result will not match.
func fromJSON(text string) any {
	value, _ := jsonSyntax{}.decode(text)
	return comparableForm(value)
}

func lookup(data any, path Path) (any, bool) {
	for _, step := range path {
		var ok bool
		switch container := data.(type) {
		case map[string]any:
			data, ok = container[step]
		case []any:
			data, ok = itemAt(container, step)
		}
		if !ok {
			return nil, false
		}
	}
	return data, true
}

func itemAt[T any](items []T, step string) (item T, ok bool) {
	i, err := strconv.Atoi(step)
	if err != nil || i < 0 || i >= len(items) {
		return item, false
	}
	return items[i], true
}

// with returns a copy of data that has value at path.
func with(data any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if items, ok := data.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		items = slices.Clone(items)
		items[i] = with(items[i], path[1:], value)
		return items
	}
	members := map[string]any{}
	if old, ok := data.(map[string]any); ok {
		maps.Copy(members, old)
	}
	members[path[0]] = with(members[path[0]], path[1:], value)
	return members
}

func kindOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a mapping"
	case []any:
		return "a list"
	}
	return "a single value"
}

// newlineOf returns the line ending that text uses.
func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// lineStart and lineEnd bound the line that holds offset. The end is past the
// line's newline.
func lineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

func lineNumber(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}

// indentAt returns the white space that starts the line holding offset.
func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// insertLines puts whole lines at offset, which is the end of a line. A text
// that had no final newline gets none.
func insertLines(text string, offset int, lines string) string {
	if offset > 0 && text[offset-1] != '\n' {
		lines = "\n" + strings.TrimSuffix(lines, "\n")
	}
	return text[:offset] + strings.ReplaceAll(lines, "\n", newlineOf(text)) + text[offset:]
}

// removeLines undoes [insertLines].
func removeLines(text string, start, end int) string {
	if end > start && text[end-1] != '\n' {
		return strings.TrimSuffix(strings.TrimSuffix(text[:start], "\n"), "\r") + text[end:]
	}
	return text[:start] + text[end:]
}

package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

// tomlSyntax adds only whole tables, each under its own header at the end of
// the file, so a key can never land in somebody else's table.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (any, error) {
	data := map[string]any{}
	err := toml.Unmarshal([]byte(text), &data)
	if err == nil {
		return data, nil
	}
	line := 1
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = bad.Position()
	}
	return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
}

func (tomlSyntax) insert(text string, parent Path, key, value string) (string, error) {
	path := parent.To(key)
	table, err := parseJSON(value)
	if err != nil || key == "" {
		return "", unsafeEdit(path)
	}
	lines := tomlTable(path, table)
	if text == "" {
		lines = strings.TrimPrefix(lines, "\n")
	}
	return insertLines(text, len(text), lines), nil
}

// tomlTable writes a JSON object as a table and its sub-tables.
func tomlTable(path Path, table *hujson.Value) string {
	var keys, tables string
	for _, entry := range entriesOf(table) {
		if entry.value.Value.Kind() == '{' {
			tables += tomlTable(path.To(entry.step), entry.value)
		} else {
			keys += entry.step + " = " + strings.TrimSpace(entry.value.String()) + "\n"
		}
	}
	if keys == "" {
		return tables
	}
	return "\n[" + path.String() + "]\n" + keys + tables
}

func (tomlSyntax) replace(text string, path Path, value string) (string, error) {
	for _, line := range tomlLines(text) {
		if slices.Equal(line.path, path) && !line.header {
			return text[:line.valueStart] + value + text[line.end:], nil
		}
	}
	return "", unsafeEdit(path)
}

func (tomlSyntax) remove(text string, path Path) (string, error) {
	for _, line := range slices.Backward(tomlLines(text)) {
		if len(line.path) < len(path) || !slices.Equal(line.path[:len(path)], path) {
			continue
		}
		start := lineStart(text, line.start)
		if line.header && start > 0 {
			if above := lineStart(text, start-1); strings.TrimSpace(text[above:start]) == "" {
				start = above
			}
		}
		text = removeLines(text, start, lineEnd(text, line.end))
	}
	return text, nil
}

// A tomlLine is a table's header or a key with its value.
type tomlLine struct {
	path                   Path
	header                 bool
	start, valueStart, end int
}

func tomlLines(text string) []tomlLine {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var lines []tomlLine
	var table Path
	for parser.NextExpression() {
		node := parser.Expression()
		line := tomlLine{header: node.Kind != unstable.KeyValue}
		for keys := node.Key(); keys.Next(); {
			raw := keys.Node().Raw
			if line.path == nil {
				line.start = int(raw.Offset)
			}
			line.path, line.end = line.path.To(string(keys.Node().Data)), int(raw.Offset+raw.Length)
		}
		if line.header {
			table = line.path
		} else {
			line.valueStart = len(text) - len(strings.TrimLeft(text[line.end:], " \t="))
			line.path, line.end = table.To(line.path...), int(node.Raw.Offset+node.Raw.Length)
		}
		lines = append(lines, line)
	}
	return lines
}

package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// yamlSyntax splices lines. The library only says where things are: printing
// its tree would restyle the file.
type yamlSyntax struct{}

func (yamlSyntax) decode(text string) (any, error) {
	text = withoutCR(text)
	if i := strings.IndexByte(text, '\r'); i >= 0 {
		return nil, fmt.Errorf("line %d: it ends in a carriage return alone, unlike the others. Save the file with one kind of line end", lineNumber(text, i))
	}
	var data any
	err := yaml.Unmarshal([]byte(text), &data)
	if bad, ok := errors.AsType[yaml.Error](err); ok && bad.GetToken() != nil {
		return nil, fmt.Errorf("line %d: %s", bad.GetToken().Position.Line, bad.GetMessage())
	}
	return data, err
}

func (s yamlSyntax) insert(text string, parent Path, key, value string) (string, error) {
	root, place, err := findYAML(text, parent)
	if err != nil {
		return "", err
	}
	entries := yamlEntries(text, place)
	if place.inFlow || (isFlow(place.value) && (len(entries) > 0 || len(parent) == 0)) {
		if isFlow(place.value) {
			return insertInFlow(text, place, key, value), nil
		}
		return s.replace(text, parent, asContainer(key, value))
	}

	step := 2
	for _, top := range yamlEntries(text, root) {
		if inner := yamlEntries(text, top); len(inner) > 0 && !inner[0].inFlow && inner[0].column(text) > top.column(text) {
			step = inner[0].column(text) - top.column(text)
			break
		}
	}
	column, end := 0, place.blockEnd(text)
	switch {
	case len(entries) > 0:
		column = entries[0].column(text)
	case len(parent) > 0:
		// A null, {} or [] gives way to a block.
		column = place.column(text) + step
		from, to := place.inlineValue(text)
		text, end = text[:from]+text[to:], end-(to-from)
	}
	block, err := yamlBlock(asContainer(key, value), column, step)
	return insertLines(text, end, block), err
}

// asContainer returns a mapping of one member, or with no key a list of one item.
func asContainer(key, value string) string {
	if key == "" {
		return "[" + value + "]"
	}
	return "{" + Quote(key) + ": " + value + "}"
}

func insertInFlow(text string, place yamlPlace, key, entry string) string {
	if key != "" {
		entry = Quote(key) + ": " + entry
	}
	open := offsetOf(text, place.value.GetToken())
	before := strings.TrimRight(text[:flowEnd(text, open+1, "]}")], whiteSpace)
	if strings.HasSuffix(before, ",") {
		entry = " " + entry + ","
	} else if len(before) > open+1 {
		entry = ", " + entry
	}
	return before + entry + text[len(before):]
}

// yamlBlock writes a JSON value as block lines that start at column.
func yamlBlock(value string, column, step int) (string, error) {
	var data any
	if err := yaml.UnmarshalWithOptions([]byte(value), &data, yaml.UseOrderedMap()); err != nil {
		return "", err
	}
	block, err := yaml.MarshalWithOptions(data, yaml.Indent(step), yaml.IndentSequence(true))
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	margin := indentAt(string(block), 0)
	for line := range strings.Lines(string(block)) {
		lines.WriteString(strings.Repeat(" ", column) + strings.TrimPrefix(line, margin))
	}
	return lines.String(), nil
}

func (yamlSyntax) replace(text string, path Path, value string) (string, error) {
	_, place, err := findYAML(text, path)
	if err != nil {
		return "", err
	}
	colon, _ := place.inlineValue(text)
	end := flowEnd(text, colon, ",]}")
	if !place.inFlow {
		end = max(colon, place.blockEnd(text))
	}
	from := skipComments(text[:end], colon)
	if from == end { // There is no old value.
		return text[:colon] + " " + value + text[colon:], nil
	}
	to := len(strings.TrimRight(text[:end], whiteSpace))
	if comment := flowEnd(text[:to], from, "#"); skipComments(text[:to], comment) == to {
		to = len(strings.TrimRight(text[:comment], whiteSpace))
	}
	return text[:from] + value + text[to:], nil
}

func (yamlSyntax) remove(text string, path Path) (string, error) {
	_, place, err := findYAML(text, path)
	if err != nil {
		return "", err
	}
	if place.inFlow {
		before, after := text[:place.start], text[flowEnd(text, place.start, ",]}"):]
		if rest, ok := strings.CutPrefix(after, ","); ok {
			if skipComments(rest, 0) >= flowEnd(after, 1, "]}")-1 { // The comma trails the last entry.
				return strings.TrimSuffix(before, " ") + rest, nil
			}
			return before + strings.TrimLeft(rest, " "), nil
		}
		space := text[len(strings.TrimRight(text[:len(text)-len(after)], whiteSpace)) : len(text)-len(after)]
		return strings.TrimSuffix(strings.TrimRight(before, whiteSpace), ",") + space + after, nil
	}
	_, parent, err := findYAML(text, path.parent())
	if err != nil {
		return "", err
	}
	rest := removeLines(text, lineStart(text, place.start), place.blockEnd(text))
	if len(path) == 1 || len(yamlEntries(text, parent)) > 1 {
		return rest, nil
	}
	empty := " {}"
	if _, ok := parent.value.(*ast.SequenceNode); ok {
		empty = " []"
	}
	colon, _ := parent.inlineValue(text)
	return rest[:colon] + empty + rest[colon:], nil
}

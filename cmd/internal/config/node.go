package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// A node is a YAML value with its aliases resolved. A scalar stays the text
// that was typed, so the model name 3.10 does not turn into 3.1, and "3" and 3
// are the same.
type node struct {
	kind    kind
	line    int
	flow    bool // written with brackets
	text    string
	items   []node
	entries []entry
}

type entry struct {
	key   string
	line  int
	value node
}

// find returns a mapping's entry. A missing one has line 0 and a null value.
func (n node) find(key string) entry {
	if i := slices.IndexFunc(n.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return n.entries[i]
	}
	return entry{}
}

// at returns the value under a path of keys, which is null if one is missing.
func (n node) at(keys ...string) node {
	for _, key := range keys {
		n = n.find(key).value
	}
	return n
}

// parse reads one YAML document. Its error is a *fault.
func parse(text string) (node, error) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		source, _, _ := strings.Cut(text[lineStart(text, line):], "\n")
		return node{}, &fault{line: line, message: "this is not valid YAML: " + syntaxAdvice(syntax.GetMessage(), source)}
	} else if err != nil {
		return node{}, &fault{message: "this is not valid YAML: " + err.Error()}
	}
	var root node
	for _, document := range file.Docs {
		next, err := anchors{}.convert(document.Body)
		switch {
		case err != nil:
			return node{}, err
		case next.kind != null && root.kind != null:
			return node{}, &fault{line: next.line, message: "a second document starts here. Remove the --- above it"}
		case next.kind != null:
			root = next
		}
	}
	return root, nil
}

// syntaxAdvice names the causes that are hard to see in the line itself.
func syntaxAdvice(message, line string) string {
	switch {
	case strings.Contains(line, "\u00A0"):
		return "it has a no-break space, as text from a web page does. Type its spaces again"
	case strings.HasPrefix(line, "```"):
		return "it is a Markdown fence. Remove the lines that start with ```"
	case strings.Contains(message, "\t"), strings.Contains(message, "tab "):
		return "it has a tab. Indent with spaces"
	case strings.Contains(message, "already defined"):
		return message + ". Keep one of them"
	}
	return message + ". Check the indentation, quotes and brackets"
}

// anchors holds the anchors of one document by name.
type anchors map[string]node

func (a anchors) convert(from ast.Node) (node, error) {
	if from == nil {
		return node{}, nil
	}
	line := from.GetToken().Position.Line
	switch from := from.(type) {
	case *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
		return node{line: line}, nil
	case *ast.TagNode:
		return a.convert(from.Value)
	case *ast.AnchorNode:
		value, err := a.convert(from.Value)
		a[from.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		value, ok := a[from.Value.GetToken().Value]
		if !ok {
			return node{}, &fault{line: line, message: fmt.Sprintf("%s refers to no anchor. If it is text, put it in quotes", from)}
		}
		return value, nil
	case *ast.LiteralNode:
		return node{kind: scalar, line: line, text: strings.TrimSuffix(from.Value.Value, "\n")}, nil
	case *ast.SequenceNode:
		to := node{kind: list, line: line}
		for _, item := range from.Values {
			value, err := a.convert(item)
			if err != nil {
				return node{}, err
			}
			to.items = append(to.items, value)
		}
		return to, nil
	case *ast.MappingNode:
		return a.convertMapping(from)
	}
	return node{kind: scalar, line: line, text: from.GetToken().Value}, nil
}

func (a anchors) convertMapping(from *ast.MappingNode) (node, error) {
	to := node{kind: mapping, line: from.GetToken().Position.Line, flow: from.IsFlowStyle}
	var merged []node
	for _, pair := range from.Values {
		value, err := a.convert(pair.Value)
		if err != nil {
			return node{}, err
		}
		if key := pair.Key.GetToken(); pair.Key.IsMergeKey() {
			merged = append(append(merged, value), value.items...)
		} else {
			to.entries = append(to.entries, entry{key: key.Value, line: key.Position.Line, value: value})
		}
	}
	for _, other := range merged {
		for _, e := range other.entries {
			if to.find(e.key).line == 0 {
				to.entries = append(to.entries, e)
			}
		}
	}
	return to, nil
}

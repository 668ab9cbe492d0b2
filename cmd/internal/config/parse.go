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

// parse returns the file's one document with its aliases and merges resolved,
// or nil if it is empty. Its error is a *fault.
func parse(text string) (ast.Node, error) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		lines, line := strings.Split(text, "\n"), syntax.GetToken().Position.Line
		source := lines[max(0, min(line, len(lines))-1)]
		return nil, &fault{line: line, message: "this is not valid YAML: " + syntaxAdvice(syntax.GetMessage(), source)}
	} else if err != nil {
		return nil, &fault{message: "this is not valid YAML: " + err.Error()}
	}
	var root ast.Node
	for _, document := range file.Docs {
		next, err := anchors{}.resolve(document.Body)
		switch {
		case err != nil:
			return nil, err
		case isNull(next):
		case root != nil:
			return nil, &fault{line: lineOf(next), message: "a second document starts here. Remove the --- above it"}
		default:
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
type anchors map[string]ast.Node

// resolve rewrites a tree in place, so that it holds no anchor, alias, tag or
// merge key. A mapping's own keys outrank merged ones, wherever they stand.
func (a anchors) resolve(node ast.Node) (_ ast.Node, err error) {
	switch node := node.(type) {
	case *ast.CommentGroupNode, *ast.DirectiveNode:
		return nil, nil
	case *ast.TagNode:
		return a.resolve(node.Value)
	case *ast.AnchorNode:
		value, err := a.resolve(node.Value)
		a[node.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		if value, ok := a[node.Value.GetToken().Value]; ok {
			return value, nil
		}
		return nil, &fault{line: lineOf(node), message: fmt.Sprintf("%s refers to no anchor. If it is text, put it in quotes", node)}
	case *ast.SequenceNode:
		for i, item := range node.Values {
			if node.Values[i], err = a.resolve(item); err != nil {
				return nil, err
			}
		}
	case *ast.MappingNode:
		var merged []ast.Node
		for _, pair := range node.Values {
			if pair.Value, err = a.resolve(pair.Value); err != nil {
				return nil, err
			}
			if pair.Key.IsMergeKey() {
				merged = append(append(merged, pair.Value), itemsOf(pair.Value)...)
			}
		}
		node.Values = slices.DeleteFunc(node.Values, func(pair *ast.MappingValueNode) bool { return pair.Key.IsMergeKey() })
		for _, other := range merged {
			for _, pair := range pairsOf(other) {
				if valueAt(node, keyOf(pair)) == nil {
					node.Values = append(node.Values, pair)
				}
			}
		}
	}
	return node, nil
}

// valueAt returns the value under a path of keys, or nil if one is missing.
func valueAt(node ast.Node, keys ...string) ast.Node {
	for _, key := range keys {
		pairs := pairsOf(node)
		i := slices.IndexFunc(pairs, func(pair *ast.MappingValueNode) bool { return keyOf(pair) == key })
		if i < 0 {
			return nil
		}
		node = pairs[i].Value
	}
	return node
}

func pairsOf(node ast.Node) []*ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

func itemsOf(node ast.Node) []ast.Node {
	if list, ok := node.(*ast.SequenceNode); ok {
		return list.Values
	}
	return nil
}

func keyOf(pair *ast.MappingValueNode) string { return pair.Key.GetToken().Value }

func isNull(node ast.Node) bool { return node == nil || node.Type() == ast.NullType }

func lineOf(node ast.Node) int {
	if node == nil {
		return 0
	}
	return node.GetToken().Position.Line
}

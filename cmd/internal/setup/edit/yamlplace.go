package edit

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// A yamlPlace is where a member of a mapping or an item of a list stands.
type yamlPlace struct {
	step   string
	start  int // of the key, the dash or, in flow style, the item; -1 for the whole document
	inFlow bool
	value  ast.Node
}

// withoutCR turns CRLF into LF, which moves no line or column. The parser
// miscounts lines after a comment that ends in CRLF.
func withoutCR(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func findYAML(text string, path Path) (root, place yamlPlace, err error) {
	file, err := parser.ParseBytes([]byte(withoutCR(text)), 0)
	if err != nil {
		return root, place, err
	}
	root.start = -1
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); !directive && root.value == nil {
			root.value = unwrap(document.Body)
		}
	}
	place = root
steps:
	for _, step := range path {
		for _, entry := range yamlEntries(text, place) {
			if entry.step == step {
				place = entry
				continue steps
			}
		}
		return root, place, unsafeEdit(path)
	}
	return root, place, nil
}

func yamlEntries(text string, place yamlPlace) []yamlPlace {
	var entries []yamlPlace
	inFlow := isFlow(place.value)
	switch node := place.value.(type) {
	case *ast.MappingNode:
		for _, member := range node.Values {
			key := member.Key.GetToken()
			entries = append(entries, yamlPlace{key.Value, offsetOf(text, key), inFlow, unwrap(member.Value)})
		}
	case *ast.SequenceNode:
		for i, item := range node.Values {
			first := item.GetToken()
			if !inFlow {
				first = node.Entries[i].Start
			}
			entries = append(entries, yamlPlace{strconv.Itoa(i), offsetOf(text, first), inFlow, unwrap(item)})
		}
	}
	return entries
}

// unwrap returns the value behind any anchor and tag.
func unwrap(node ast.Node) ast.Node {
	switch node := node.(type) {
	case *ast.AnchorNode:
		return unwrap(node.Value)
	case *ast.TagNode:
		return unwrap(node.Value)
	}
	return node
}

func isFlow(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.MappingNode:
		return node.IsFlowStyle
	case *ast.SequenceNode:
		return node.IsFlowStyle
	}
	return false
}

func offsetOf(text string, t *token.Token) int {
	offset := 0
	for range t.Position.Line - 1 {
		offset = lineEnd(text, offset)
	}
	for range t.Position.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

func (p yamlPlace) column(text string) int { return p.start - lineStart(text, p.start) }

// blockEnd returns the end of the last line that belongs to a block entry.
func (p yamlPlace) blockEnd(text string) int {
	if p.start < 0 {
		if marker := strings.LastIndex(text, "\n..."); marker >= 0 {
			return marker + 1
		}
		return len(text)
	}
	column, end := p.column(text), lineEnd(text, p.start)
	isKey := text[p.start] != '-'
	for at := end; at < len(text); at = lineEnd(text, at) {
		indent, content := len(indentAt(text, at)), strings.TrimSpace(text[at:lineEnd(text, at)])
		switch {
		case content == "":
		case indent > column, indent == column && isKey && (content == "-" || strings.HasPrefix(content, "- ")):
			end = lineEnd(text, at)
		case content[0] != '#':
			return end
		}
	}
	return end
}

// inlineValue bounds what stands between a key's colon and the comment or the
// end of its line.
func (p yamlPlace) inlineValue(text string) (from, to int) {
	from = p.start + strings.IndexByte(text[p.start:], ':') + 1
	line := text[:lineEnd(text, from)]
	return from, max(from, len(strings.TrimRight(line[:flowEnd(line, from, "#")], whiteSpace)))
}

// skipComments returns the first offset from this one on that is neither white
// space nor part of a comment.
func skipComments(text string, offset int) int {
	for {
		offset = len(text) - len(strings.TrimLeft(text[offset:], whiteSpace))
		if !strings.HasPrefix(text[offset:], "#") {
			return offset
		}
		offset = lineEnd(text, offset)
	}
}

// flowEnd returns the offset of the first of stops that stands outside quotes
// and brackets, or the end of text.
func flowEnd(text string, offset int, stops string) int {
	depth, quote := 0, byte(0)
	for ; offset < len(text); offset++ {
		c := text[offset]
		startsWord := strings.IndexByte(whiteSpace+"[{,:", text[offset-1]) >= 0
		switch {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(text[offset:], "''"):
			offset++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '#' && !startsWord:
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return offset
		case (c == '"' || c == '\'') && startsWord:
			quote = c
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(text)
}

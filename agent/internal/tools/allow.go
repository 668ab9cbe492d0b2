package tools

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// allowed reports whether every part of a command starts with the words of an
// entry, with no substitution and no redirect to a file. Syntax that is not
// listed here, such as a loop or an assignment, needs an approval.
func allowed(command string, entries []string) bool {
	// Parser and shell can disagree on where a command ends: at a carriage
	// return, a continued line or a comment. So none of those passes.
	if strings.ContainsAny(command, "\r\x00") || strings.Contains(command, "\\\n") {
		return false
	}
	script, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	if err != nil || len(script.Stmts) == 0 {
		return false
	}
	plain := true
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit:
		case *syntax.SglQuoted:
			plain = plain && !node.Dollar
		case *syntax.DblQuoted:
			plain = plain && !node.Dollar
		case *syntax.Stmt:
			plain = plain && node.Cmd != nil && !node.Background && !node.Coprocess
		case *syntax.Redirect:
			plain = plain && joinsOutputs(command, node)
		case *syntax.CallExpr:
			plain = plain && slices.ContainsFunc(entries, func(entry string) bool { return startsWith(node.Args, strings.Fields(entry)) })
		default:
			plain = false
		}
		return plain
	})
	return plain
}

// joinsOutputs reports whether a redirect is 2>&1 or the like, standing alone.
// Nothing may touch its left side: Bash reads {name}>&2 as an assignment to
// a variable, and runs any command in that name's subscript, even a quoted one.
func joinsOutputs(command string, redirect *syntax.Redirect) bool {
	before, text := command[:redirect.Pos().Offset()], command[redirect.Pos().Offset():redirect.End().Offset()]
	return strings.HasSuffix(before, " ") && !strings.HasSuffix(before, `\ `) && slices.Contains([]string{"2>&1", "1>&2", ">&2"}, text)
}

func startsWith(words []*syntax.Word, prefix []string) bool {
	return len(prefix) > 0 && len(words) >= len(prefix) &&
		slices.EqualFunc(words[:len(prefix)], prefix, func(word *syntax.Word, want string) bool { return word.Lit() == want })
}

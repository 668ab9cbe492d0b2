// Package display prepares an agent's text for a person to read. It imports
// nothing of askhook, so that every part of it shows text by the same rules.
package display

import (
	"fmt"
	"strings"
	"unicode"
)

// Visible returns an agent's text as a person should see it. Control and
// direction characters, and others that take no space, become escapes such as
// \u202E, so that they can neither drive a terminal nor disguise a command.
// Newlines, tabs and the joiners that emoji and some scripts need stay. The
// result is valid UTF-8.
func Visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !hidden(r):
			shown.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&shown, `\U%08X`, r)
		default:
			fmt.Fprintf(&shown, `\u%04X`, r)
		}
	}
	return shown.String()
}

// OneLine is [Visible] with each run of white space made one space.
func OneLine(text string) string {
	return strings.Join(strings.Fields(Visible(text)), " ")
}

func hidden(r rune) bool {
	const nonJoiner, joiner = '\u200C', '\u200D'
	if r == '\n' || r == '\t' || r == nonJoiner || r == joiner {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

package webhook

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

const ellipsis = "…"

// limit is the room that one field of a message has.
type limit struct {
	max int
	// size measures escaped text. Nil counts UTF-16 units, the strictest
	// reading of a limit in "characters".
	size func(string) int
	// escape makes one character literal. Nil leaves it as it is.
	escape func(string) string
}

// fit returns text escaped, and if it is too long, cut and ended with an
// ellipsis. It never cuts inside a character or an escape.
func (l limit) fit(text string) string {
	size := l.size
	if size == nil {
		size = utf16Size
	}
	var fitted strings.Builder
	used, cut, roomIfCut := 0, 0, l.max-size(ellipsis)
	for _, r := range text {
		character := string(r)
		if l.escape != nil {
			character = l.escape(character)
		}
		if used += size(character); used > l.max {
			return fitted.String()[:cut] + ellipsis
		}
		fitted.WriteString(character)
		if used <= roomIfCut {
			cut = fitted.Len()
		}
	}
	return fitted.String()
}

func byteSize(text string) int { return len(text) }

func utf16Size(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// visible spells out control and direction characters, so that they cannot
// disguise a command. It is openapi.Visible, which this package may not import.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case strings.ContainsRune("\n\t\u200C\u200D", r), !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			shown.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&shown, `\U%08X`, r)
		default:
			fmt.Fprintf(&shown, `\u%04X`, r)
		}
	}
	return shown.String()
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(visible(text)), " ")
}

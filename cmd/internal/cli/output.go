package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"

	"github.com/askhook/askhook/openapi"
)

// A style is an ANSI text attribute.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// paint styles text that is bound for the stream, if that takes colour.
func (s style) paint(stream io.Writer, text string) string {
	if s == "" || !hasColour(stream) {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func styleOfState(state string) style {
	switch state {
	case "healthy", "delivered", "answered", "pass":
		return green
	case "pending", "failing", "probing", "paused", "continue":
		return yellow
	case "failed", "disabled":
		return red
	}
	return ""
}

// A table is aligned columns under a heading. Its cells may hold any text.
type table [][]string

func newTable(headings ...string) *table { return &table{headings} }

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		if cells[i] = oneLine(cell); cells[i] == "" {
			cells[i] = "-"
		}
	}
	*t = append(*t, cells)
}

// print does its own aligning, since text/tabwriter takes a Korean letter for
// one column and a colour for several.
func (t table) print(w io.Writer) error {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	var text strings.Builder
	for r, row := range t {
		for i, cell := range row {
			look := dim
			if r > 0 {
				look = styleOfState(cell)
			}
			text.WriteString(look.paint(w, cell))
			if i < len(row)-1 {
				text.WriteString(strings.Repeat(" ", widths[i]-columns(cell)+2))
			}
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// printFields prints names and values, one pair to a line. It leaves out the
// empty ones.
func printFields(w io.Writer, fields [][2]string) error {
	var text strings.Builder
	for _, field := range fields {
		if value := oneLine(field[1]); value != "" {
			fmt.Fprintf(&text, "%s %s\n", dim.paint(w, fmt.Sprintf("%-13s", field[0])), styleOfState(value).paint(w, value))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// columns returns how wide text is on a terminal.
func columns(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// oneLine makes any text safe to print on one line.
func oneLine(text string) string {
	return strings.Join(strings.Fields(openapi.Visible(text)), " ")
}

// shorten cuts text visibly to a number of characters.
func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// relative words a time as "3m ago" or "in 2h", and nil as "".
func relative(t *time.Time, now time.Time) string {
	if t == nil {
		return ""
	}
	var amount string
	switch d := now.Sub(*t).Abs(); {
	case d < time.Second:
		return "now"
	case d < time.Minute:
		amount = fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		amount = fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		amount = fmt.Sprintf("%dh", d/time.Hour)
	default:
		amount = fmt.Sprintf("%dd", d/(24*time.Hour))
	}
	if t.After(now) {
		return "in " + amount
	}
	return amount + " ago"
}

// encodeJSON returns JSON that is safe on a terminal, and ends in a newline.
// The standard encoder leaves direction marks and the upper control characters
// as they are. With no indent, it is one line.
func encodeJSON(value any, indent string) (string, error) {
	var raw bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	var safe strings.Builder
	for _, r := range raw.String() {
		if r < unicode.MaxASCII || openapi.Visible(string(r)) == string(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String(), nil
}

// printList prints a listing as JSON, as a table, or as a word on its being empty.
func printList[T any](e *env, items []T, asJSON bool, empty string, tabulate func([]T) *table) error {
	switch {
	case asJSON:
		return e.printJSON(items)
	case len(items) == 0:
		e.say("%s", empty)
		return nil
	}
	return tabulate(items).print(e.stdout)
}

// mentionLimit says so when a listing may have been cut short.
func (e *env) mentionLimit(listed int, limit uint) {
	if limit > 0 && listed == int(limit) {
		e.say("That is the newest %d. --limit 0 lists all.", limit)
	}
}

// joinGiven joins the parts that are not blank.
func joinGiven(separator string, parts ...string) string {
	return strings.Join(trimAll(parts), separator)
}

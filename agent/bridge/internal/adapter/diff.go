package adapter

import (
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/askhook/askhook/openapi/display"
)

// usualContext is how many unchanged lines stand on each side of a change.
const usualContext = 3

// A fileDiff compares a file's lines before and after an edit.
type fileDiff struct {
	before, after []string
	// leastContext is the context that it takes to show every line that the request quotes.
	leastContext int
}

func newFileDiff(c fileChange) fileDiff {
	d := fileDiff{before: diffLines(c.before), after: diffLines(c.after)}
	runs := difflib.NewMatcher(d.before, d.after).GetOpCodes()
	for i, run := range runs {
		for line := run.I1; run.Tag == 'e' && line < run.I2; line++ {
			toChange := len(d.before)
			if i > 0 {
				toChange = line - run.I1 + 1
			}
			if i < len(runs)-1 {
				toChange = min(toChange, run.I2-line)
			}
			if c.quoted[line] {
				d.leastContext = max(d.leastContext, toChange)
			}
		}
	}
	return d
}

// diffLines splits text into lines as a unified diff prints them.
func diffLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\n") {
			line += "\n\\ No newline at end of file\n"
		}
		lines = append(lines, line)
	}
	return lines
}

// hunks returns the unified diff without its file names, starting on a new line.
func (d fileDiff) hunks(context int) string {
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: d.before, B: d.after, Context: context}) // It writes to memory.
	return "\n" + strings.TrimSuffix(text, "\n")
}

// plainDiff shows a replacement with no line numbers, starting on a new line. If only one
// side ends with a line break, it joins or splits lines of the file, so that is shown too.
func plainDiff(before, after string) string {
	const unended = "\n\\ No line break at the end"
	removed, added := prefixLines("- ", before), prefixLines("+ ", after)
	switch ended, ends := strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n"); {
	case before == "" || after == "":
	case ended && !ends:
		added += unended
	case ends && !ended:
		removed += unended
	}
	return removed + added
}

// prefixLines starts each line of text on a new line, after the prefix.
func prefixLines(prefix, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString("\n" + prefix + strings.TrimSuffix(line, "\n"))
	}
	return lines.String()
}

// fitsTray estimates whether the tray's menu shows all of an approval, which it must to offer
// Allow. It only chooses between wordings: the tray decides for itself what it has shown.
func fitsTray(question, detail string) bool {
	const trayRows, trayColumns = 8, 58
	rows := 0
	for line := range strings.Lines(question + "\n" + detail) {
		line = strings.ReplaceAll(display.Visible(strings.TrimSuffix(line, "\n")), "\t", "    ")
		for first := true; first || line != ""; first = false {
			if rows++; rows > trayRows {
				return false
			}
			row := display.Head(line, trayColumns, columns)
			if space := strings.LastIndexByte(row, ' '); row != line && space >= len(row)/2 {
				row = row[:space+1]
			}
			line = line[len(row):]
		}
	}
	return true
}

func columns(r rune) int {
	const firstWideScript = 0x1100
	if r < firstWideScript {
		return 1
	}
	return 2
}

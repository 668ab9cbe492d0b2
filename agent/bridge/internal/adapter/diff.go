package adapter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A diffLine is one line of a unified diff.
type diffLine struct {
	sign byte // ' ', '-' or '+'
	text string
	// before and after count the lines above it, in the old and in the new file.
	before, after int
	// quoted means that the request has this line, so it is shown even if it is unchanged.
	quoted bool
}

// A fileDiff holds every line of a file, before and after a change.
type fileDiff struct {
	lines         []diffLine
	before, after int
}

// compare adds the next part of the file. The library bounds its effort: past about a
// hundred differences it replaces the middle as a whole, so give it small parts.
func (d *fileDiff) compare(before, after string) {
	old, fresh := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	done := 0
	for _, change := range lcs.DiffLines(old, fresh) {
		d.add(' ', old[done:change.Start]...)
		d.add('-', old[change.Start:change.End]...)
		d.add('+', fresh[change.ReplStart:change.ReplEnd]...)
		done = change.End
	}
	d.add(' ', old[done:]...)
}

func (d *fileDiff) add(sign byte, lines ...string) {
	for _, text := range lines {
		d.lines = append(d.lines, diffLine{sign: sign, text: text, before: d.before, after: d.after})
		if sign != '+' {
			d.before++
		}
		if sign != '-' {
			d.after++
		}
	}
}

// hunks prints the changes with that many lines of context, and the quoted lines. It starts on a
// new line. The library's own printer cannot keep chosen lines, and misnumbers hunks with no context.
func (d *fileDiff) hunks(context int) string {
	shown := make([]bool, len(d.lines)+1)
	for i, line := range d.lines {
		shown[i] = shown[i] || line.quoted
		for j := max(0, i-context); line.sign != ' ' && j <= min(i+context, len(d.lines)-1); j++ {
			shown[j] = true
		}
	}
	var out strings.Builder
	for start := 0; start < len(d.lines); start++ {
		if length := slices.Index(shown[start:], false); length > 0 {
			writeHunk(&out, d.lines[start:start+length])
			start += length
		}
	}
	return out.String()
}

func writeHunk(out *strings.Builder, lines []diffLine) {
	counts := map[byte]int{}
	for _, line := range lines {
		counts[line.sign]++
	}
	fmt.Fprintf(out, "\n@@ -%s +%s @@", lineRange(lines[0].before, counts[' ']+counts['-']), lineRange(lines[0].after, counts[' ']+counts['+']))
	for _, line := range lines {
		text, ended := strings.CutSuffix(line.text, "\n")
		fmt.Fprintf(out, "\n%c%s", line.sign, text)
		if !ended {
			out.WriteString("\n\\ No newline at end of file")
		}
	}
}

func lineRange(above, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", above)
	case 1:
		return fmt.Sprint(above + 1)
	}
	return fmt.Sprintf("%d,%d", above+1, count)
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

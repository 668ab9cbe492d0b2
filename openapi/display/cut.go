package display

// A Unit gives the size of one character. [utf8.RuneLen] counts bytes,
// [utf16.RuneLen] counts as JavaScript does, and [Characters] counts characters.
type Unit func(rune) int

// Characters is the Unit in which every character has the size 1.
func Characters(rune) int { return 1 }

// Size returns the sum of the sizes of text's characters.
func Size(text string, unit Unit) (size int) {
	for _, r := range text {
		size += unit(r)
	}
	return size
}

// Head returns the longest start of text whose size is at most limit.
func Head(text string, limit int, unit Unit) string {
	for i, r := range text {
		if limit -= unit(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Cut returns text if its size is at most limit. Otherwise it returns a start
// of text followed by marker, which together fit if marker alone does.
func Cut(text string, limit int, unit Unit, marker string) string {
	if len(Head(text, limit, unit)) == len(text) {
		return text
	}
	return Head(text, limit-Size(marker, unit), unit) + marker
}

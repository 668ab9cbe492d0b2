package wire

import (
	"crypto/sha256"
	"fmt"
	"unicode/utf8"
)

// The service's limits on what says where a question comes from, in characters.
const (
	maxName = 500
	maxPath = 4096
)

// FitName shortens a name or an id that the service would refuse as too long.
// Different names stay different, and a name always gives the same result.
func FitName(name string) string { return fit(name, maxName) }

// FitPath is [FitName] for a folder. The end, which names the project, stays.
func FitPath(path string) string { return fit(path, maxPath) }

// fit puts a hash of the whole text in place of its middle.
func fit(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	hash := sha256.Sum256([]byte(text))
	middle := fmt.Sprintf("…%x…", hash[:12])
	runes, keep := []rune(text), (limit-utf8.RuneCountInString(middle))/2
	return string(runes[:keep]) + middle + string(runes[len(runes)-keep:])
}

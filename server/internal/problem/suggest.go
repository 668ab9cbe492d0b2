package problem

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns a sentence that suggests the known name nearest to a wrong one, or "" if
// none is near. Near means that at most a third differs, or that only its last words are missing.
func DidYouMean(wrong string, known []string) (sentence string) {
	nearest := math.MaxInt
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(wrong), name)
		if distance < nearest && (distance <= len(name)/3 || strings.HasPrefix(name, wrong+"_")) {
			nearest, sentence = distance, "Did you mean "+name+"?"
		}
	}
	return sentence
}

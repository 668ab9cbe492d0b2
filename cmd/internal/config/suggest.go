package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// suggest says what an unknown key may have meant: one of its neighbours
// misspelt, or a key that belongs in another section.
func suggest(key string, known []string) string {
	key = strings.ToLower(key)
	best, nearest := "", max(2, len(key)/3)+1
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(key, candidate); distance < nearest {
			best, nearest = candidate, distance
		}
	}
	if best != "" {
		return fmt.Sprintf("Did you mean %s?", best)
	}
	last := key[strings.LastIndex(key, ".")+1:]
	for section := range reflect.TypeFor[Settings]().Fields() {
		name := section.Tag.Get("yaml")
		if name == last {
			return fmt.Sprintf("Did you mean %s at the top level, with no indent?", last)
		}
		if section.Type.Kind() == reflect.Struct && slices.Contains(keysOf(section.Type), last) {
			return fmt.Sprintf("Did you mean %s.%s? Indent it under `%[1]s:`", name, last)
		}
	}
	return "Use one of: " + strings.Join(known, ", ")
}

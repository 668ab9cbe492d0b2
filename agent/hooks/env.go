package hooks

import (
	"cmp"
	"os"
	"strings"
)

// Env returns the variable ASKHOOK_name, trimmed. If that is missing or blank
// it returns HERMES_name.
func Env(name string) string {
	return cmp.Or(strings.TrimSpace(os.Getenv("ASKHOOK_"+name)), strings.TrimSpace(os.Getenv("HERMES_"+name)))
}

// ParseBool reads 1, true, yes and on, or 0, false, no and off, trimmed and in
// any case. For anything else both results are false.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "1", "true", "yes", "on":
		return true, true
	case "0", "false", "no", "off":
		return false, true
	}
	return false, false
}

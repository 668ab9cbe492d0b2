package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/askhook/askhook/openapi/display"
)

// Shorten cuts text to a number of characters, the last of which is then "…".
func Shorten(text string, limit int) string {
	return display.Cut(text, limit, display.Characters, "…")
}

// Join trims the parts, and joins those that are not blank.
func Join(separator string, parts ...string) string { return strings.Join(NonBlank(parts), separator) }

// NonBlank trims each item, and drops the blank ones.
func NonBlank(items []string) []string {
	var kept []string
	for _, item := range items {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			kept = append(kept, trimmed)
		}
	}
	return kept
}

// Relative words a time as "3m ago" or "in 2h", and nil as "".
func Relative(t *time.Time, now time.Time) string {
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

// List words two or more items as "a, b and c", with the given conjunction.
func List(items []string, conjunction string) string {
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

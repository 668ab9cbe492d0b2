package home

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
)

// Getenv returns the variable ASKHOOK_name, trimmed.
func Getenv(name string) string { return strings.TrimSpace(os.Getenv("ASKHOOK_" + name)) }

// LogLevel returns the level that ASKHOOK_LOG_LEVEL names. It returns the
// fallback if that is not set, and also with an error.
func LogLevel(fallback slog.Level) (slog.Level, error) {
	name := Getenv("LOG_LEVEL")
	if name == "" {
		return fallback, nil
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(name)); err != nil {
		return fallback, fmt.Errorf("ASKHOOK_LOG_LEVEL is %q. Use debug, info, warn or error", name)
	}
	return level, nil
}

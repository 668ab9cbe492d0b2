package cli

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/askhook/askhook/cmd/internal/home"
)

// logger logs to standard error from the given level up, unless
// ASKHOOK_LOG_LEVEL names another. ASKHOOK_LOG_FORMAT=json gives JSON lines.
func (e *env) logger(level slog.Level) *slog.Logger {
	if name := home.Getenv("LOG_LEVEL"); name != "" && level.UnmarshalText([]byte(name)) != nil {
		e.say("askhook: warning: ASKHOOK_LOG_LEVEL is %q. Use debug, info, warn or error", name)
	}
	options := &slog.HandlerOptions{Level: level}
	switch {
	case home.Getenv("LOG_FORMAT") == "json":
		return slog.New(slog.NewJSONHandler(e.stderr, options))
	case level == slog.LevelWarn && isTerminal(e.stderr):
		return slog.New(warnings{env: e})
	}
	return slog.New(slog.NewTextHandler(e.stderr, options))
}

// warnings is a log handler for a person at a terminal. It words each warning
// like the command's own.
type warnings struct {
	env   *env
	attrs []slog.Attr
}

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w warnings) WithGroup(string) slog.Handler { return w }

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{env: w.env, attrs: slices.Concat(w.attrs, attrs)}
}

func (w warnings) Handle(_ context.Context, record slog.Record) error {
	var details []string
	var cause string
	for _, attr := range slices.AppendSeq(slices.Clone(w.attrs), record.Attrs) {
		// Resolve is what lets a secret hide itself.
		if value := attr.Value.Resolve().String(); attr.Key == "error" {
			cause = value
		} else {
			details = append(details, attr.Key+" "+value)
		}
	}
	message := record.Message
	if details != nil {
		message += " (" + strings.Join(details, ", ") + ")"
	}
	w.env.say("askhook: warning: %s", oneLine(joinGiven(": ", message, cause)))
	return nil
}

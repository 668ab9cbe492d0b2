//go:build darwin || windows

package doctor

import (
	"context"

	"github.com/askhook/askhook/cmd/internal/home"
)

// checkDesktop has no host to look for: these systems always have one.
func checkDesktop(_ context.Context, dir home.Dir) []Finding {
	return []Finding{
		checkTray(dir),
		check("notifications").skipped("only the tray can show one on this system",
			"Run `askhook ask Test`. If nothing appears, allow notifications in the system's settings."),
	}
}

//go:build darwin || windows

package cli

import (
	"context"

	"github.com/askhook/askhook/cmd/internal/config"
)

// checkDesktop has no host to look for: these systems always have one.
func checkDesktop(_ context.Context, home config.Home) []finding {
	return []finding{
		checkTray(home),
		check("notifications").skipped("only the tray can show one on this system",
			"Run `askhook ask Test`. If nothing appears, allow notifications in the system's settings."),
	}
}

//go:build darwin || windows

package doctor

import (
	"context"

	"github.com/askhook/askhook/cmd/internal/home"
)

// checkDesktop has no host to look for: these systems always have one.
func checkDesktop(_ context.Context, dir home.Dir, can rights) []Finding {
	fix := "Run `askhook ask Test`. If nothing appears, allow notifications in the system's settings."
	switch {
	case !can.answer:
		fix = answerElsewhere
	case !can.ask:
		fix = "If nothing appears when an agent asks, allow notifications in the system's settings."
	}
	return []Finding{checkTray(dir, can), check("notifications").skipped("only the tray can show one on this system", fix)}
}

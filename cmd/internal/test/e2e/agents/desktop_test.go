//go:build e2e

package agents_test

import (
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/e2e/desktop"
	"github.com/askhook/askhook/cmd/internal/test/rig"
)

func TestDoctorTestsTheDesktop(t *testing.T) {
	r, screen := served(t, ""), desktop.Start(t)
	r.home.Env = append(append(r.home.Env, screen.Env...), "PATH="+r.home.User, "XDG_CURRENT_DESKTOP=ubuntu:GNOME")
	r.expectIn(r.doctor(0)["tray"], "warning", "askhook up")
	screen.AwaitNotification("Notifications work.")

	screen.Tray(r.home, desktop.PureGo)
	findings := r.doctor(0)
	for _, check := range []string{"tray", "tray host", "notifications"} {
		r.expectIn(findings[check], "ok: ")
	}

	screen.Panel.Stop()
	screen.Notifier.Stop()
	rig.Eventually(t, "the panel to go", func() bool { return !screen.Menu().Has("Quit") })
	findings = r.doctor(1)
	r.expectIn(findings["tray host"], "failed", "GNOME", "AppIndicator")
	r.expectIn(findings["notifications"], "failed", "dunst")
}

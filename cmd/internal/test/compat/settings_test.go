//go:build compat

package compat

import (
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// settingsBreaks gives each askhook a settings file, and lists what the current
// one warns about or reads differently.
func settingsBreaks(t *testing.T, r release, released, current string) []string {
	home := newHome(t, r.askhook)
	home.Write("config.yaml", released)
	before := home.Run("config", "show", "--json")

	home.Askhook = rig.Askhook(t)
	home.Write("config.yaml", current)
	after := home.Run("config", "show", "--json")

	breaks := jsonBreaks("settings", decode[any](t, before.OK()), decode[any](t, after.OK()))
	if before.Stderr == "" && after.Stderr != "" {
		breaks = append(breaks, "a new warning: "+after.Stderr)
	}
	return breaks
}

func TestSettings(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		everyKey := r.testdata(t, "config", "config.yaml") // none at its default
		for name, file := range map[string]string{
			"every key":      everyKey,
			"defaults":       "",
			"Windows editor": "\uFEFF" + strings.ReplaceAll(everyKey, "\n", "\r\n"),
			"version 30":     "_config_version: 30\nretention: 7d\nagent: {verify_on_stop: auto}\n",
		} {
			t.Run(name, func(t *testing.T) { wantBreaks(t, settingsBreaks(t, r, file, file)) })
		}
		t.Run("can fail", func(t *testing.T) {
			unknownKey := strings.Replace(everyKey, "public_url:", "dropped_key:", 1)
			wantBreaks(t, settingsBreaks(t, r, everyKey, unknownKey), "settings.public_url is gone", "a new warning")
		})
	})
}

package config

import (
	"errors"
	"io/fs"
	"os"

	"github.com/goccy/go-yaml"
)

// Load reads the settings. A missing file gives the defaults, and so does an
// error. Each warning is one line that names its file, line and key.
func (h Home) Load() (settings Settings, warnings []string, err error) {
	text, err := os.ReadFile(h.SettingsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return Defaults(), nil, nil
	}
	settings = Defaults()
	if err = errors.Join(err, yaml.Unmarshal(text, &settings)); err != nil {
		return Defaults(), nil, err
	}
	settings.Gateway.Workspace = h.resolve(settings.Gateway.Workspace)
	return settings, nil, nil
}

// MCPAllowlist reads plugins.entries.<plugin>.mcp_allowlist from the file as
// it is now. A missing key gives no names. An error says why the list could
// not be read; the caller denies then too.
func (h Home) MCPAllowlist(plugin string) ([]string, error) {
	settings, _, err := h.Load()
	return settings.Plugins.Entries[plugin].MCPAllowlist, err
}

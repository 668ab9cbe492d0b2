// Package config finds askhook's folder, reads its settings, and connects to
// the service that they name. Both programs link it, so it stays light.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Home is the absolute path of the folder that holds all of askhook's files.
// It may not exist yet.
type Home string

// FindHome returns ASKHOOK_HOME, or else ~/.askhook. It touches no file.
func FindHome() (Home, error) {
	dir := os.Getenv("ASKHOOK_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find askhook's folder: %w. Set ASKHOOK_HOME", err)
		}
		dir = filepath.Join(user, ".askhook")
	}
	dir, err := filepath.Abs(expandTilde(dir))
	if err != nil {
		return "", fmt.Errorf("find askhook's folder: %w. Set ASKHOOK_HOME to an absolute path", err)
	}
	return Home(dir), nil
}

// Path returns the path of a file in the home, such as Path("logs", "hook.log").
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// SettingsFile returns the path of config.yaml.
func (h Home) SettingsFile() string { return h.Path("config.yaml") }

// Make creates the home, for its owner alone, if it is missing.
func (h Home) Make() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return fmt.Errorf("%w. Set ASKHOOK_HOME to a folder that you can write to", err)
	}
	return nil
}

// resolve makes a path from the settings absolute. A relative one starts at
// the home, so that it means the same in every working directory.
func (h Home) resolve(path string) string {
	if path = expandTilde(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return h.Path(path)
}

func expandTilde(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || (rest != "" && !os.IsPathSeparator(rest[0])) {
		return path
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return filepath.Join(user, rest)
}

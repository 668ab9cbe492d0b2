// Package autostart has the desktop start askhook when the user logs in.
package autostart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/program"
	"github.com/askhook/askhook/openapi"
)

// A File is the path of the one file that makes this system start askhook.
type File string

// Find returns this user's file, which may not exist.
func Find() (File, error) {
	if runtime.GOOS == "darwin" {
		user, err := os.UserHomeDir()
		return File(filepath.Join(user, "Library", "LaunchAgents", "askhook.plist")), err
	}
	settings, err := os.UserConfigDir()
	if runtime.GOOS == "windows" {
		return File(filepath.Join(settings, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", "askhook.cmd")), err
	}
	return File(filepath.Join(settings, "autostart", "askhook.desktop")), err
}

// Exists reports whether autostart is on.
func (f File) Exists() (bool, error) {
	_, err := os.Stat(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Write turns autostart on, and returns the command that will run: `askhook up`,
// or the tray alone for someone who answers for another machine's service.
func (f File) Write() (command []string, err error) {
	start, err := startupHere()
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(start.command[0]+start.home, unicode.IsControl) {
		return nil, errors.New("the path of askhook or of its home holds a control character. Move it, and try again")
	}
	err = os.MkdirAll(filepath.Dir(string(f)), 0o700)
	if err == nil {
		err = os.WriteFile(string(f), []byte(start.entry(runtime.GOOS)), 0o644)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Check that you may write there", err)
	}
	return start.command, nil
}

// Remove turns autostart off. If it was off, the error is [fs.ErrNotExist].
func (f File) Remove() error {
	if err := os.Remove(string(f)); err != nil {
		return fmt.Errorf("%w. Check that you may write there", err)
	}
	return nil
}

func startupHere() (startup, error) {
	askhook, err := program.Path()
	if err != nil {
		return startup{}, err
	}
	dir, err := home.Find()
	if err != nil {
		return startup{}, err
	}
	login, err := dir.Login()
	if err != nil {
		return startup{}, err
	}
	if login.Tokens[openapi.RoleResponder] == "" && login.Tokens[openapi.RoleAdmin] == "" {
		return startup{command: []string{askhook, "up"}, home: dir.Override()}, nil
	}
	tray, err := program.Tray()
	if err != nil {
		return startup{}, errors.New("askhook-tray is neither beside askhook nor on the PATH. Install both programs")
	}
	return startup{command: []string{tray}, home: dir.Override()}, nil
}

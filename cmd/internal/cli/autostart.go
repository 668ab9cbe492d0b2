package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

func autostartCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "autostart [on|off]",
		Short: "Start askhook when you log in",
		Long: `Has your desktop run "askhook up" when you log in, or only the tray if you answer for another
machine's service (see "askhook login"). With no argument, prints whether it does.`,
		ValidArgs: []string{"on", "off"},
		Args:      cobra.MatchAll(arguments("[on|off]"), onOrOff),
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := autostartFile(runtime.GOOS)
			switch {
			case err != nil:
				return err
			case len(args) == 0:
				return e.showAutostart(file)
			case args[0] == "on":
				return e.addAutostart(file)
			}
			return e.removeAutostart(file)
		},
	}
}

func onOrOff(_ *cobra.Command, args []string) error {
	if len(args) > 0 && args[0] != "on" && args[0] != "off" {
		return fmt.Errorf("%q is neither on nor off", args[0])
	}
	return nil
}

func (e *env) showAutostart(file string) error {
	_, err := os.Stat(file)
	switch {
	case err == nil:
		return e.println("on")
	case errors.Is(err, fs.ErrNotExist):
		return e.println("off")
	}
	return err
}

func (e *env) addAutostart(file string) error {
	start, err := startupHere()
	if err != nil {
		return err
	}
	if strings.ContainsFunc(start.command[0]+start.home, unicode.IsControl) {
		return errors.New("the path of askhook or of its home holds a control character. Move it, and try again")
	}
	if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
		err = os.WriteFile(file, []byte(start.entry(runtime.GOOS)), 0o644)
	}
	if err != nil {
		return fmt.Errorf("%w. Check that you may write there", err)
	}
	e.say("Wrote %s.\nFrom your next login, it runs: %s", file, strings.Join(start.command, " "))
	return nil
}

func (e *env) removeAutostart(file string) error {
	switch err := os.Remove(file); {
	case errors.Is(err, fs.ErrNotExist):
		e.say("Autostart was already off.")
	case err != nil:
		return fmt.Errorf("%w. Check that you may write there", err)
	default:
		e.say("Removed %s. askhook no longer starts when you log in.", file)
	}
	return nil
}

// startupHere returns what this user's desktop should run.
func startupHere() (startup, error) {
	program, err := thisProgram()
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
		return startup{command: []string{program.Path, "up"}, home: program.Home}, nil
	}
	tray, err := findTray()
	if err != nil {
		return startup{}, errors.New("askhook-tray is neither beside askhook nor on the PATH. Install both programs")
	}
	return startup{command: []string{tray}, home: program.Home}, nil
}

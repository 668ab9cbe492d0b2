package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/autostart"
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
			file, err := autostart.Find()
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

func (e *env) showAutostart(file autostart.File) error {
	on, err := file.Exists()
	switch {
	case err != nil:
		return err
	case on:
		return e.Println("on")
	}
	return e.Println("off")
}

func (e *env) addAutostart(file autostart.File) error {
	command, err := file.Write()
	if err == nil {
		e.Say("Wrote %s.\nFrom your next login, it runs: %s", file, strings.Join(command, " "))
	}
	return err
}

func (e *env) removeAutostart(file autostart.File) error {
	err := file.Remove()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.Say("Autostart was already off.")
	case err != nil:
		return err
	default:
		e.Say("Removed %s. askhook no longer starts when you log in.", file)
	}
	return nil
}

//go:build compat

package compat

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// flagLine matches a flag's short name, long name and type in a help text.
var flagLine = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \w+)?(?:  |\[)`)

var aliasesLine = regexp.MustCompile(`(?m)^Aliases:\n +(.+)$`)

// flagsIn lists the flags of a help text, as in "askhook ask -c VALUE".
func flagsIn(command, help string) (flags []string) {
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		value := ""
		if match[3] != "" {
			value = " VALUE"
		}
		for _, name := range strings.Fields(match[1] + " " + match[2]) {
			flags = append(flags, command+" "+name+value)
		}
	}
	return flags
}

// commandsUnder lists a command of askhook, its flags, its aliases and all that is below it.
func commandsUnder(home *rig.Home, words ...string) []string {
	command := strings.Join(append([]string{"askhook"}, words...), " ")
	help := home.Run(append(words, "--help")...).OK()
	all := append(flagsIn(command, help), command)
	if match := aliasesLine.FindStringSubmatch(help); match != nil {
		for alias := range strings.SplitSeq(match[1], ", ") {
			all = append(all, command+", also as "+alias)
		}
	}
	// The shell completions of "help" are the subcommands, each with a tab and its summary.
	for line := range strings.Lines(home.Run(slices.Concat([]string{"__complete", "help"}, words, []string{""})...).OK()) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand {
			all = append(all, commandsUnder(home, append(slices.Clip(words), name)...)...)
		}
	}
	return all
}

func commandsAndFlags(t *testing.T, askhook, tray string) []string {
	home := newHome(t, askhook)
	trayHelp := rig.Start(t, home.Program(tray, "--help")).Wait().OK()
	return append(commandsUnder(home), flagsIn("askhook-tray", trayHelp)...)
}

func flagBreaks(released, current []string) (breaks []string) {
	for _, name := range released {
		if !slices.Contains(current, name) {
			breaks = append(breaks, name+" is gone")
		}
	}
	return breaks
}

func TestCommandsAndFlags(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		released := commandsAndFlags(t, r.askhook, r.tray)
		wantBreaks(t, flagBreaks(released, commandsAndFlags(t, rig.Askhook(t), rig.Build(t, "cmd/askhook-tray"))))

		t.Run("can fail", func(t *testing.T) {
			onlyEndpoint := commandsUnder(newHome(t, r.askhook), "endpoint")
			wantBreaks(t, flagBreaks(released, onlyEndpoint), "askhook token revoke is gone", "askhook ask -c VALUE is gone",
				"askhook token list, also as ls is gone", "askhook ask --multi is gone",
				"askhook migrate --to VALUE is gone", "askhook-tray --url VALUE is gone")
		})
	})
}

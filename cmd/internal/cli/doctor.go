package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

// checkTimeout bounds each thing that the doctor waits for.
const checkTimeout = 5 * time.Second

// A finding is the outcome of one check. All but a good one come with a fix.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"` // ok, skipped, warning or failed
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A check names what a finding is about.
type check string

func (c check) ok(detail string) finding           { return finding{string(c), "ok", detail, ""} }
func (c check) skipped(detail, fix string) finding { return finding{string(c), "skipped", detail, fix} }
func (c check) warning(detail, fix string) finding { return finding{string(c), "warning", detail, fix} }
func (c check) failed(detail, fix string) finding  { return finding{string(c), "failed", detail, fix} }

func doctorCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Test the service, the desktop and the agents, and say how to fix them",
		Long: `Tests the live system. It sends itself a signed webhook and shows one notification.
It exits 1 if a check fails. A warning or a skipped check does not count.`,
		Args: arguments(),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the findings as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := home.Find()
		if err != nil {
			return err
		}
		ctx, stop := untilInterrupted(cmd.Context()) // so that the test endpoint is removed
		defer stop()
		findings := examine(ctx, dir)
		if *asJSON {
			err = e.printJSON(findings)
		} else {
			e.printFindings(findings)
		}
		if err == nil && slices.ContainsFunc(findings, func(f finding) bool { return f.Status == "failed" }) {
			return &exitError{code: exitFailure}
		}
		return err
	}
	return cmd
}

func examine(ctx context.Context, dir home.Dir) []finding {
	return slices.Concat(
		[]finding{checkSettings(dir)},
		checkService(ctx, dir),
		checkDesktop(ctx, dir),
		checkAgents(ctx, dir),
		[]finding{checkHookLog(dir, time.Now())},
	)
}

func (e *env) printFindings(findings []finding) {
	const margin = "\n                         "
	looks := map[string]style{"ok": green, "skipped": dim, "warning": yellow, "failed": red}
	for _, f := range findings {
		text := f.Detail
		if f.Fix != "" {
			text += "\n→ " + f.Fix
		}
		status := looks[f.Status].paint(e.stdout, fmt.Sprintf("%-8s", f.Status))
		fmt.Fprintf(e.stdout, "%s %-15s %s\n", status, f.Check, strings.ReplaceAll(openapi.Visible(text), "\n", margin))
	}
}

func checkSettings(dir home.Dir) finding {
	const c check = "settings"
	switch _, warnings, err := config.Load(dir); {
	case err != nil:
		return c.failed(err.Error(), "Correct that line. Until then the agents' hooks do nothing.")
	case len(warnings) > 0:
		return c.warning(strings.Join(warnings, "\n"), "Correct or remove that line.")
	}
	if _, err := os.Stat(dir.SettingsFile()); err != nil {
		return c.ok("the defaults, since there is no " + dir.SettingsFile())
	}
	return c.ok("no mistakes in " + dir.SettingsFile())
}

func checkHookLog(dir home.Dir, now time.Time) finding {
	const c check = "hook log"
	const shown = 3
	log := hookLogIn(dir)
	problems := log.problemsSince(now.Add(-24 * time.Hour))
	if len(problems) == 0 {
		return c.ok("no errors or dropped events in the last day")
	}
	lines := []string{fmt.Sprintf("errors or dropped events in the last day: %d", len(problems))}
	for _, p := range problems[max(0, len(problems)-shown):] {
		lines = append(lines, p.Time.Local().Format(time.TimeOnly)+" "+shorten(oneLine(joinGiven(": ", p.Agent, p.Msg, p.Error)), 200))
	}
	return c.warning(strings.Join(lines, "\n"), "Events are dropped while the service is down. For the rest, read "+string(log))
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/setup"
)

func checkAgents(ctx context.Context, dir home.Dir) []finding {
	const c check = "agents"
	agents, err := setup.Agents()
	program, unknown := thisProgram()
	if err := cmp.Or(err, unknown); err != nil {
		return []finding{c.failed(err.Error(), "Set HOME.")}
	}
	var findings []finding
	for _, agent := range agents {
		if agent.Found() {
			findings = append(findings, checkAgent(ctx, dir, agent, program))
		}
	}
	if findings == nil {
		return []finding{c.skipped("found none of Claude Code, Codex, Gemini CLI and Hermes", "Once you have one, run `askhook setup`.")}
	}
	return findings
}

func checkAgent(ctx context.Context, dir home.Dir, agent setup.Agent, this setup.Program) finding {
	c, runSetup := check(agent.Name), "Run `askhook setup "+agent.Name+"`."
	programs, err := agent.Programs(this)
	if err != nil {
		return c.failed(err.Error(), "Correct that file. "+agent.Title+" may be ignoring all of it.")
	}
	if len(programs) == 0 {
		return c.warning(agent.Title+" is not connected", runSetup)
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return c.failed(fmt.Sprintf("its hooks run %s, which does not exist or is no program", program), runSetup)
		}
		running, cancel := context.WithTimeout(ctx, checkTimeout)
		err := exec.CommandContext(running, program, "version").Run()
		cancel()
		if err != nil {
			return c.failed(fmt.Sprintf("its hooks run %s, which fails: %v", program, err), runSetup)
		}
	}
	if missing, err := agent.Add(setup.Program{Path: programs[0]}); err != nil || len(missing) > 0 {
		return c.warning("some of askhook's entries are missing from its settings, or name different programs", runSetup)
	}

	last, err := os.Stat(lastEventFile(dir, agent.Name))
	if err != nil {
		return c.warning("its hooks run "+programs[0]+", but no event has come yet", agent.NextStep)
	}
	seen := fmt.Sprintf("its hooks run %s; last event: %s", programs[0], relative(new(last.ModTime()), time.Now()))
	if _, err := exec.LookPath("codex"); agent.Name == "codex" && err != nil {
		return c.warning(seen+", but `codex` is not on PATH", "Put it there. Answers reach Codex through `codex queue`.")
	}
	return c.ok(seen)
}

package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/agent"
	"github.com/askhook/askhook/agent/mcp"
	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

const noModelHelp = `No model is set. Add one to %s:

    model:
      base_url: http://localhost:11434/v1   # any OpenAI-compatible API; this is Ollama's
      name: qwen3
      api_key_env: OPENAI_API_KEY           # the variable that holds the key, if it needs one

Slash commands work without it: try /help.`

func chatCommand(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to the built-in coding agent",
		Long: `Runs the built-in agent in this folder, with the model that the settings name. /help lists its
commands. Ctrl-C stops a turn, and Ctrl-D ends the session.

From a pipe, each line is one message, and questions are answered from the tray. With a pipe or
-p, the exit code is 1 if a turn did not complete. The model's text alone goes to standard output,
with what slash commands print.

If no service is running, chat hosts one for as long as it lasts.`,
		Example: `  askhook chat
  askhook chat -p "Fix the failing test"
  askhook chat --resume last`,
		Args: arguments(),
	}
	prompt := cmd.Flags().StringP("prompt", "p", "", "send this one `message`, and exit when its turn ends")
	resume := cmd.Flags().String("resume", "", "continue the session with this `id`, or \"last\"")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("prompt") && strings.TrimSpace(*prompt) == "" {
			return usageErrorf("the prompt is blank. Say what the agent should do")
		}
		dir, settings, err := e.load()
		if err != nil {
			return err
		}
		return e.chat(cmd.Context(), dir, settings, *prompt, *resume)
	}
	return cmd
}

func (e *env) chat(ctx context.Context, dir home.Dir, settings config.Settings, prompt, resume string) error {
	if err := dir.Make(); err != nil {
		return err
	}
	endings := []os.Signal{syscall.SIGTERM} // Ctrl-C ends only a turn.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, endings...)
	defer stop()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	screen := newConsole(e, dir.Path("chat-history"))
	logger := (&env{stderr: screen}).logger(slog.LevelWarn)
	pool := newMCPPool(dir, logger)
	defer pool.Close()
	host := &serviceHost{dir: dir, settings: settings, pool: pool, logger: logger}
	host.ensure(ctx)
	defer host.close()

	client, err := dir.Client(openapi.RoleAgent, "", config.CertFile)
	if err != nil {
		screen.note("Going on without the service: " + err.Error())
	}
	builtIn, err := agent.New(agentConfig(dir, settings, ".", client, pool, logger))
	if err != nil {
		return err
	}
	c := &conversation{screen: screen, host: host, interrupts: interrupts, noModel: fmt.Sprintf(noModelHelp, dir.SettingsFile())}
	if c.session, err = builtIn.Start(ctx, c.options(resume)); err != nil {
		return err
	}
	defer func() {
		c.session.Close(ctx)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastEventsGrace)
		defer cancel()
		builtIn.Wait(grace)
	}()

	switch {
	case prompt != "":
		c.send(ctx, prompt)
	case !screen.interactive:
		err = c.readPipe(ctx, e.stdin)
	default:
		c.greet(settings.Model, resume != "")
		return c.readTerminal(ctx)
	}
	if err == nil && (c.failed.Load() || ctx.Err() != nil) {
		return &exitError{code: exitFailure}
	}
	return err
}

// agentConfig maps the settings onto the built-in agent.
func agentConfig(dir home.Dir, settings config.Settings, workspace string, service *openapi.ClientWithResponses, pool *mcp.Pool, logger *slog.Logger) agent.Config {
	hooks := localHooks(settings, logger)
	hooks.Service = service
	return agent.Config{
		Model:     agent.Model{BaseURL: settings.Model.BaseURL, Name: settings.Model.Name, APIKeyEnv: settings.Model.APIKeyEnv},
		Workspace: workspace, Private: []string{string(dir)},
		Sessions: dir.Path("sessions"), Retention: settings.Retention,
		Hooks: hooks, MCP: pool, Verify: verifySettings(settings), AllowCommands: settings.Agent.AllowCommands,
	}
}

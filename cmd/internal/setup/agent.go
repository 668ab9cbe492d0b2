// Package setup registers askhook's hooks and its MCP server in the settings
// of outside agents, and takes them out again. It touches no other entry.
package setup

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// An Agent is an outside agent, with its settings where this user's
// environment puts them. It need not be installed.
type Agent struct {
	Name  string // as in `askhook hook NAME`
	Title string
	// NextStep is what the user must still do after its settings change.
	NextStep string

	folder string
	files  []file
}

// Agents returns every agent that askhook knows.
func Agents() ([]Agent, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("find the agents' settings: %w", err)
	}
	return []Agent{claude(home), codex(home), gemini(home), hermes(home)}, nil
}

// Found reports whether the agent's program or its folder is there.
func (a Agent) Found() bool {
	_, noFolder := os.Stat(a.folder)
	_, noProgram := exec.LookPath(a.Name)
	return noFolder == nil || noProgram == nil
}

// How long an agent lets a hook run, in seconds.
const (
	brief      = 10    // the hook only reports
	forGates   = 3600  // pre_verify hooks may run a test suite each
	forAPerson = 86400 // the hook waits for an answer
)

// grouped is the form that Claude Code, Codex and Gemini CLI share.
func grouped(event string, timeout int) entry {
	return hookEntry(event, fmt.Sprintf(`{"hooks": [{"type": "command", "command": %%s, "timeout": %d}]}`, timeout))
}

func claude(home string) Agent {
	moved := os.Getenv("CLAUDE_CONFIG_DIR")
	folder := cmp.Or(moved, filepath.Join(home, ".claude"))
	return Agent{
		Name: "claude", Title: "Claude Code", folder: folder,
		NextStep: "Restart Claude Code. Its hooks run only in folders that you have told it to trust.",
		files: []file{
			{filepath.Join(folder, "settings.json"), []entry{
				grouped("SessionStart", brief),
				grouped("UserPromptSubmit", brief),
				grouped("UserPromptExpansion", brief),
				grouped("PreToolUse", brief),
				grouped("PermissionRequest", forAPerson),
				grouped("PostToolUse", brief),
				grouped("PostToolUseFailure", brief),
				grouped("Interrupt", brief),
				grouped("Stop", forGates),
				grouped("StopFailure", brief),
				grouped("SessionEnd", brief),
				permissionEntry("mcp__askhook__clarify"),
				permissionEntry("mcp__askhook__clarify_wait"),
			}},
			{filepath.Join(cmp.Or(moved, home), ".claude.json"), []entry{
				// Without alwaysLoad the model has to search for the tool.
				serverEntry("mcpServers", `, "type": "stdio", "alwaysLoad": true`),
			}},
		},
	}
}

// codex's entries are frozen. Codex asks the user to review a hook again
// whenever a byte of it, or its position, changes.
func codex(home string) Agent {
	folder := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return Agent{
		Name: "codex", Title: "Codex", folder: folder,
		NextStep: `Start Codex, and trust askhook's hooks when it says "Hooks need review" (or under /hooks). Until then it runs none of them.`,
		files: []file{
			{filepath.Join(folder, "hooks.json"), []entry{
				grouped("SessionStart", 10),
				grouped("UserPromptSubmit", 10),
				grouped("PreToolUse", 10),
				grouped("PermissionRequest", 10),
				grouped("PostToolUse", 10),
				grouped("Interrupt", 3),
				grouped("Stop", 3600),
				grouped("SessionEnd", 3), // Codex warns about more.
			}},
			{filepath.Join(folder, "config.toml"), []entry{serverEntry("mcp_servers", "")}},
		},
	}
}

func gemini(home string) Agent {
	const milliseconds = 1000
	folder := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
	return Agent{
		Name: "gemini", Title: "Gemini CLI", folder: folder,
		NextStep: "Restart Gemini CLI, in a folder that you have told it to trust.",
		files: []file{{filepath.Join(folder, "settings.json"), []entry{
			grouped("SessionStart", brief*milliseconds),
			grouped("BeforeAgent", brief*milliseconds),
			grouped("BeforeTool", brief*milliseconds),
			grouped("Notification", brief*milliseconds),
			grouped("AfterTool", brief*milliseconds),
			grouped("AfterAgent", forGates*milliseconds),
			grouped("SessionEnd", brief*milliseconds),
			// Without trust, each question would first need a confirmation.
			serverEntry("mcpServers", `, "trust": true`),
		}}},
	}
}

func hermes(home string) Agent {
	folder := filepath.Join(home, ".hermes")
	if local := os.Getenv("LOCALAPPDATA"); runtime.GOOS == "windows" && local != "" {
		folder = filepath.Join(local, "hermes")
	}
	folder = cmp.Or(os.Getenv("HERMES_HOME"), folder)
	const always, onClarify = `{"command": %s, "timeout": 10}`, `{"command": %s, "matcher": "clarify", "timeout": 10}`
	return Agent{
		Name: "hermes", Title: "Hermes", folder: folder,
		NextStep: "Start Hermes in a terminal, and give your consent to each askhook hook when it asks. Until then it skips them.",
		files: []file{{filepath.Join(folder, "config.yaml"), []entry{
			hookEntry("on_session_start", always),
			hookEntry("pre_command", always),
			hookEntry("pre_llm_call", always),
			hookEntry("pre_tool_call", onClarify),
			hookEntry("post_tool_call", onClarify),
			hookEntry("pre_verify", `{"command": %s, "timeout": 300}`), // the most that Hermes allows
			hookEntry("post_llm_call", always),
			hookEntry("on_session_end", always),
			hookEntry("on_session_finalize", always),
			serverEntry("mcp_servers", ""),
		}}},
	}
}

package setup_test

import (
	"fmt"
	"log"

	"github.com/askhook/askhook/agent/bridge/setup"
)

func ExampleAgents() {
	agents, err := setup.Agents()
	if err != nil {
		log.Fatal(err)
	}
	for _, agent := range agents {
		fmt.Println(agent.Name, "is", agent.Title)
	}
	// Output:
	// claude is Claude Code
	// codex is Codex
	// gemini is Gemini CLI
	// hermes is Hermes
}

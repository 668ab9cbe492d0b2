package bridge_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/askhook/askhook/agent/bridge"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
)

type changelog struct{}

func (changelog) ID() string { return "changelog" }

func (changelog) Register(r *hooks.Registrar) error {
	r.PreVerify(func(context.Context, hooks.Verify) (hooks.Directive, error) {
		return hooks.Directive{Message: "Update the changelog."}, nil
	})
	return nil
}

// A Go plugin sends a turn of Claude Code back.
func ExampleHandle() {
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)
	config := bridge.Config{
		Hooks:    hooks.Config{Plugins: []hooks.Plugin{changelog{}}},
		Verify:   verify.Settings{MaxNudges: 3},
		Sessions: project,
	}
	for _, payload := range []string{
		`{"hook_event_name": "PostToolUse", "session_id": "1", "tool_name": "Edit", "tool_input": {"file_path": "main.go"}}`,
		`{"hook_event_name": "Stop", "session_id": "1"}`,
	} {
		if err := bridge.Handle(context.Background(), config, "claude", strings.NewReader(payload), os.Stdout); err != nil {
			fmt.Println(err)
		}
	}
	// Output: {"decision":"block","reason":"Update the changelog."}
}

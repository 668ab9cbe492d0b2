// This program runs one prompt through the built-in agent, with a Go plugin:
//
//	go run ./docs/examples/plugin http://localhost:11434/v1 qwen3 "Fix the failing test"
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/agent/verify"
	"github.com/askhook/askhook/openapi"
)

type wantTests struct{}

func (wantTests) ID() string { return "want-tests" }

func (wantTests) Register(r *hooks.Registrar) error {
	r.PreVerify(func(_ context.Context, turn hooks.Verify) (hooks.Directive, error) {
		isTest := func(path string) bool { return strings.HasSuffix(path, "_test.go") }
		if turn.Attempt > 0 || slices.ContainsFunc(turn.ChangedPaths, isTest) {
			return hooks.Directive{}, nil
		}
		return hooks.Directive{Message: "Add a test for this change, or say why it needs none."}, nil
	})
	return nil
}

func run(ctx context.Context, model agent.Model, sessions, prompt string) error {
	coder, err := agent.New(agent.Config{
		Model: model, Workspace: ".", Sessions: sessions,
		Hooks:         hooks.Config{Plugins: []hooks.Plugin{wantTests{}}},
		Verify:        verify.Settings{MaxNudges: 3},
		AllowCommands: []string{"go test"},
	})
	if err != nil {
		return err
	}
	defer coder.Wait(ctx)
	session, err := coder.Start(ctx, agent.Options{OnText: func(text string) { fmt.Print(openapi.Visible(text)) }})
	if err != nil {
		return err
	}
	defer session.Close(ctx)
	_, err = session.Run(ctx, prompt)
	return err
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: plugin BASE_URL MODEL PROMPT")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	model := agent.Model{BaseURL: os.Args[1], Name: os.Args[2], APIKeyEnv: "OPENAI_API_KEY"}
	err = run(ctx, model, filepath.Join(cache, "askhook-example"), os.Args[3])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

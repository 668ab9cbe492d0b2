package agent_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/askhook/askhook/agent"
	"github.com/askhook/askhook/agent/hooks"
)

type reporter struct{}

func (reporter) ID() string { return "reporter" }

func (reporter) Register(r *hooks.Registrar) error {
	r.OnTurnEnd(func(_ context.Context, end hooks.TurnEnd) error {
		fmt.Println(end.Outcome+":", end.FinalResponse)
		return nil
	})
	return nil
}

func Example() {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { // in place of Ollama
		fmt.Fprintln(w, `data: {"choices": [{"delta": {"content": "Hello."}, "finish_reason": "stop"}]}`)
	}))
	defer model.Close()
	sessions, _ := os.MkdirTemp("", "sessions")
	defer os.RemoveAll(sessions)

	ctx := context.Background()
	coder, err := agent.New(agent.Config{
		Model:     agent.Model{BaseURL: model.URL, Name: "qwen3"},
		Workspace: ".",
		Sessions:  sessions,
		Hooks:     hooks.Config{Plugins: []hooks.Plugin{reporter{}}},
	})
	if err != nil {
		log.Panic(err)
	}
	defer coder.Wait(ctx)
	session, err := coder.Start(ctx, agent.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer session.Close(ctx)
	if _, err := session.Run(ctx, "Say hello."); err != nil {
		log.Panic(err)
	}
	// Output: completed: Hello.
}

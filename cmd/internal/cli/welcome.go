package cli

import (
	"context"
	"encoding/json"
	"os"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

// welcome asks one real question on a home's first `up`, to show the whole
// path, and prints the next step that its answer calls for.
func (e *env) welcome(ctx context.Context, dir home.Dir, client *apiClient) {
	marker, err := os.OpenFile(dir.Path("welcomed"), os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return
	}
	marker.Close()

	const agents, webhooks, look = "Connect my agents", "Send webhooks", "Just look around"
	choices, _ := json.Marshal([]string{agents, webhooks, look}) // Strings always encode.
	asker := clarify.Asker{Service: client}
	e.say("This is the first start, so askhook has a question for you.")
	result, err := asker.Ask(ctx, openapi.NewQuestion{
		Question: "askhook is running. What would you like to do first?",
		Choices:  choices, Agent: "askhook", LeaseSeconds: askLeaseSeconds,
	})
	if err != nil || result.Status != openapi.QuestionAnswered {
		return
	}
	answer := result.Responses()[0]
	next := `askhook ask "Which database?" -c Postgres -c SQLite`
	switch answer {
	case agents:
		next = "askhook setup"
	case webhooks:
		next = "askhook endpoint add URL"
	case look:
		next = "askhook open"
	}
	e.say("You answered %q. An agent gets your answers the same way.\nNext, in another terminal: %s", answer, next)
}

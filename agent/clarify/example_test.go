package clarify_test

import (
	"context"
	"fmt"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/openapi"
)

func Example() {
	// Give it a Service too, and the tray can answer as well.
	asker := &clarify.Asker{Terminal: func(_ context.Context, q openapi.Question) (openapi.NewAnswer, error) {
		fmt.Print(clarify.Format(q))
		return clarify.ParseAnswer(q, "2")
	}}
	result, err := asker.Ask(context.Background(), openapi.NewQuestion{
		Question: "Which database?",
		Choices:  []byte(`["Postgres", {"label": "SQLite", "description": "One file"}]`),
	})
	fmt.Println(result.Status, result.Responses(), err)
	// Output:
	// Which database?
	//   1. Postgres
	//   2. SQLite: One file
	// Type a number, or your own answer.
	// answered [SQLite] <nil>
}

// This program stands for a user's own module. It asks a question, answers it
// from the signed webhook, and prints the answer.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

func main() {
	ctx := context.Background()
	client := must(openapi.Connect(os.Args[1], os.Args[2]))
	secret := string(webhook.NewSecret())
	receiver := httptest.NewServer(webhook.Handler(secret, func(ctx context.Context, event webhook.Event) error {
		var question openapi.Question
		if err := json.Unmarshal(event.Data, &question); err != nil {
			return err
		}
		_, err := client.AnswerQuestionWithResponse(ctx, question.ID, openapi.NewAnswer{Choices: question.Choices[1:]})
		return err
	}))
	defer receiver.Close()

	must(client.CreateEndpointWithResponse(ctx, openapi.EndpointSettings{URL: receiver.URL, Secret: secret, Events: []string{openapi.TypeClarify}}))
	asked := must(client.AskWithResponse(ctx, nil, openapi.NewQuestion{Question: "Which database?", Choices: json.RawMessage(`["Postgres", "SQLite"]`)}))
	settled := must(client.GetQuestionWithResponse(ctx, asked.JSON201.ID, &openapi.GetQuestionParams{Wait: 60}))
	fmt.Println(settled.JSON200.Answer.Choices[0])
}

func must[V any](value V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

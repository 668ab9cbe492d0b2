// A receiver that verifies askhook's webhooks, answers the questions that have
// a recommended choice, and sends back a turn that changed no test.
//
//	WEBHOOK_SECRET=whsec_… go run ./docs/examples/go
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

func main() {
	secret := os.Getenv("WEBHOOK_SECRET")
	if _, err := webhook.ParseSecret(secret); err != nil {
		log.Fatalf("WEBHOOK_SECRET: %v", err)
	}
	server := http.Server{Addr: "127.0.0.1:" + cmp.Or(os.Getenv("PORT"), "8080"), ReadTimeout: 10 * time.Second, Handler: receiver(secret)}
	log.Fatal(server.ListenAndServe())
}

func receiver(secret string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 8<<20))
		var event webhook.Event
		if err != nil || webhook.Verify(secret, r.Header, body) != nil || json.Unmarshal(body, &event) != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Println(event.ID, event.Type)
		switch event.Type {
		case "on_clarify":
			err = answer(r.Context(), event)
		case "pre_verify":
			err = decide(w, event)
		}
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError) // askhook will try again
		}
	}
}

func answer(ctx context.Context, event webhook.Event) error {
	var question openapi.Question
	if err := json.Unmarshal(event.Data, &question); err != nil {
		return err
	}
	i := slices.IndexFunc(question.Choices, func(label string) bool { return strings.HasSuffix(label, "(Recommended)") })
	if i < 0 || event.AnswerURL == "" || question.TerminalOnly {
		return nil // leave it to a person
	}
	body, _ := json.Marshal(openapi.NewAnswer{Choices: question.Choices[i : i+1]})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, event.AnswerURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusConflict { // 409: someone was quicker
		return fmt.Errorf("answer: %s", resp.Status)
	}
	return nil
}

func decide(w http.ResponseWriter, event webhook.Event) error {
	var turn openapi.VerifyData
	if err := json.Unmarshal(event.Data, &turn); err != nil {
		return err
	}
	if turn.Attempt > 0 || slices.ContainsFunc(turn.ChangedPaths, func(path string) bool { return strings.Contains(path, "test") }) {
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(openapi.DirectiveReply{Action: "continue", Message: "Add a test for this change."})
}

package webhook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/askhook/askhook/webhook"
)

func ExampleHandler() {
	secret := webhook.NewSecret() // `askhook endpoint add` prints yours
	receiver := httptest.NewServer(webhook.Handler(string(secret), func(_ context.Context, event webhook.Event) error {
		fmt.Printf("%s: %s\n", event.Type, event.Data)
		return nil
	}))
	defer receiver.Close()

	// This is what the service does.
	sender := webhook.NewSender(webhook.Guard{AllowPrivate: true})
	defer sender.Close()
	attempt := sender.Send(context.Background(),
		webhook.Target{URL: receiver.URL, Secrets: []webhook.Secret{secret}},
		webhook.Event{ID: "evt_1", Type: "build.finished", Timestamp: time.Now(), Data: json.RawMessage(`{"ok":true}`)})
	fmt.Println(attempt.Status)
	// Output:
	// build.finished: {"ok":true}
	// 204
}

func ExampleRedact() {
	fmt.Println(webhook.Redact("https://user:password@chat.example.com/hooks/T000/secret?key=1"))
	// Output: https://chat.example.com
}

//go:build unix

// Package chat tests the built-in agent, as the real program, against a scripted model.
package chat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/webhook"
)

const databaseQuestion = `{"question": " Which database? ", "choices": [" Postgres ", "", {"label": "SQLite"}, "Postgres"]}`

// newHome returns a home with these settings, and no service.
func newHome(t *testing.T, settings ...string) *rig.Home {
	t.Parallel()
	home := rig.NewHome(t)
	home.Write("config.yaml", strings.Join(settings, "\n")+"\n")
	return home
}

// recorder is a shell hook that appends its input to a file of the user's.
func recorder(file string) string {
	return fmt.Sprintf(`{command: "sh -c 'cat >> %s'"}`, file)
}

// hanging is a shell hook that notes its input, and then hangs until the home is removed.
func hanging(file string) string {
	return fmt.Sprintf(`{command: "sh -c 'cat >> %s; while [ -e $ASKHOOK_HOME/config.yaml ]; do sleep 0.2; done'", timeout: 600}`, file)
}

type shellInput struct {
	Event     string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Cwd       string
	Extra     map[string]any
}

// recorded waits for a recorder to have run n times, and returns all that it got.
func recorded(t *testing.T, home *rig.Home, file string, n int) (inputs []shellInput) {
	t.Helper()
	rig.Eventually(t, fmt.Sprintf("%d runs of the hook that writes %s", n, file), func() bool {
		inputs = nil
		for line := range strings.Lines(read(home, file)) {
			var input shellInput
			if json.Unmarshal([]byte(line), &input) == nil {
				inputs = append(inputs, input)
			}
		}
		return len(inputs) >= n
	})
	return inputs
}

// read returns a file of the workspace, or "" if there is none.
func read(home *rig.Home, file string) string {
	text, _ := os.ReadFile(filepath.Join(home.User, file))
	return string(text)
}

func write(t *testing.T, home *rig.Home, file, text string) {
	t.Helper()
	rig.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(home.User, file)), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(home.User, file), []byte(text), 0o700))
}

func subscribe(t *testing.T, service *rig.Service) *rig.Receiver {
	receiver := rig.NewReceiver(t, nil)
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL})
	return receiver
}

// stored returns the service's events of one type, oldest first.
func stored(t *testing.T, service *rig.Service, eventType string) []openapi.Event {
	t.Helper()
	params := &openapi.ListEventsParams{Type: eventType, Order: openapi.OrderOldest}
	return rig.Must(service.Admin.ListEventsWithResponse(t.Context(), params))(t).JSON200.Items
}

func data[T any](t *testing.T, event webhook.Event) (value T) {
	t.Helper()
	rig.Check(t, json.Unmarshal(event.Data, &value))
	return value
}

func choose(label string) openapi.NewAnswer { return openapi.NewAnswer{Choices: []string{label}} }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

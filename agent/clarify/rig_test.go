package clarify_test

import (
	"context"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/askhook/askhook/agent/clarify"
	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server"
)

// A rig is an asker on the real service, with a plugin that counts on_clarify.
type rig struct {
	*testing.T
	asker *clarify.Asker
	admin *openapi.ClientWithResponses
	fired chan hooks.Clarify
	// network, if set, stands between the asker and the service.
	network func(*http.Request) (*http.Response, error)
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	service, err := server.Open(t.Context(), server.Config{Home: t.TempDir(), Listen: "127.0.0.1:0", Logger: quiet})
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- service.Run(t.Context(), server.Agent{}) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})

	r := &rig{T: t, admin: service.Client(service.AdminToken()), fired: make(chan hooks.Clarify, 10)}
	client, err := openapi.Connect(service.URL(), service.AgentToken(), openapi.WithHTTPClient(r))
	r.check(err)
	r.asker = &clarify.Asker{Service: client, ServiceTimeout: time.Minute, Logger: quiet, Hooks: hooks.New(hooks.Config{Plugins: []hooks.Plugin{r}})}
	return r
}

func (*rig) ID() string { return "rig" }

func (r *rig) Register(registrar *hooks.Registrar) error {
	registrar.OnClarify(func(_ context.Context, c hooks.Clarify) error { r.fired <- c; return nil })
	return nil
}

func (r *rig) Do(req *http.Request) (*http.Response, error) {
	if r.network != nil {
		return r.network(req)
	}
	return http.DefaultClient.Do(req)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// questions waits until the service has n questions, and returns all that it has.
func (r *rig) questions(n int) []openapi.Question {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	for ; ; time.Sleep(10 * time.Millisecond) {
		reply, err := r.admin.ListQuestionsWithResponse(ctx, &openapi.ListQuestionsParams{})
		r.check(err)
		if len(reply.JSON200.Items) >= n {
			return reply.JSON200.Items
		}
	}
}

func (r *rig) answer(id, text string) {
	r.Helper()
	_, err := r.admin.AnswerQuestionWithResponse(r.Context(), id, openapi.NewAnswer{Text: text})
	r.check(err)
}

// start asks in the background, and returns a function that waits for the results.
func (r *rig) start(ctx context.Context, questions ...openapi.NewQuestion) func() ([]clarify.Result, error) {
	var (
		results []clarify.Result
		done    = make(chan error, 1)
	)
	go func() {
		var err error
		results, err = r.asker.AskAll(ctx, questions)
		done <- err
	}()
	return func() ([]clarify.Result, error) {
		err := <-done
		return results, err
	}
}

func (r *rig) expectFired(want int) {
	r.Helper()
	r.asker.Hooks.Wait(r.Context())
	if len(r.fired) != want {
		r.Errorf("on_clarify fired %d times, want %d", len(r.fired), want)
	}
}

func typing(text string) clarify.Terminal {
	return func(context.Context, openapi.Question) (openapi.NewAnswer, error) {
		return openapi.NewAnswer{Text: text}, nil
	}
}

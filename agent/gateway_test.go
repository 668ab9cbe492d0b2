package agent

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/askhook/askhook/agent/hooks"
	"github.com/askhook/askhook/openapi"
)

// sessionEnds is a plugin that notes which sessions have ended.
type sessionEnds struct {
	mu  sync.Mutex
	ids []string
}

func (*sessionEnds) ID() string { return "ends" }

func (p *sessionEnds) Register(r *hooks.Registrar) error {
	r.OnSessionEnd(func(_ context.Context, end hooks.SessionEnd) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ids = append(p.ids, end.SessionID)
		return nil
	})
	return nil
}

func TestTheGatewayClosesTheLongestIdleSessionAndResumesItLater(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "data: {\"choices\": [{\"delta\": {\"content\": \"Hello.\"}}]}\n\ndata: [DONE]\n\n")
	}))
	ends, release := &sessionEnds{}, make(chan struct{})
	a, err := New(Config{Model: Model{BaseURL: url, Name: "m"}, Workspace: t.TempDir(), Sessions: t.TempDir(), Hooks: hooks.Config{Plugins: []hooks.Plugin{ends}}})
	if err != nil {
		t.Fatal(err)
	}
	g, _ := NewGateway(a, GatewayConfig{Responder: &openapi.ClientWithResponses{}})
	defer g.Close(t.Context())
	send := func(key, text string) *Session {
		if _, err := g.Send(t.Context(), key, openapi.NewMessage{Text: text, Platform: "telegram"}); err != nil {
			t.Fatal(err)
		}
		return g.sessions[key].Session
	}

	busy := send("busy", "/help")
	busy.options.OnTurnEnd = func(hooks.TurnEnd) { <-release }
	defer close(release)
	send("busy", "Work.")
	first := send("first", "Hi.")
	<-first.Idle()
	for i := range maxGatewaySessions - 1 {
		send(fmt.Sprint(i), "/help")
	}
	g.closing.Wait()
	a.Wait(t.Context())
	if len(g.sessions) != maxGatewaySessions || busy.Ended() || !slices.Equal(ends.ids, []string{first.ID()}) {
		t.Fatalf("%d sessions are open, and %q have ended; want only %s ended", len(g.sessions), ends.ids, first.ID())
	}

	<-send("first", "Again.").Idle()
	if view, err := g.Session(t.Context(), "first"); err != nil || view.SessionID != first.ID() || len(view.Transcript) != 4 {
		t.Errorf("the resumed session is %+v, %v", view, err)
	}
}

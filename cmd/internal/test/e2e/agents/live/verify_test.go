//go:build agents

package live_test

import (
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// finishesOnlyWhenVerified plays a session's first turns. One edits, is sent
// back with no evidence and again with failing tests, passes them, and is sent
// back once by a webhook. A second gate is broken.
func (s *session) finishesOnlyWhenVerified(create func(file string) step, shell func(command string) step) {
	s.Helper()
	var consulted atomic.Int32
	gate := rig.NewReceiver(s, func(w http.ResponseWriter, _ *http.Request) {
		if consulted.Add(1) == 1 {
			send(w, object{"action": "continue", "message": "Add a changelog entry."})
		}
	})
	broken := rig.NewReceiver(s, http.NotFound)
	for _, url := range []string{gate.URL, broken.URL} {
		s.service.Subscribe(openapi.EndpointSettings{URL: url, Events: []string{openapi.TypePreVerify}, CanDecide: new(true)})
	}

	s.prompt("rename the package", create("new.go"), step{text: "Renamed."}, shell("make test"), step{text: "Tested."},
		shell("touch fixed"), shell("make test"), step{text: "Fixed."}, step{text: "All done."})
	end := s.awaitTurn(1)
	s.awaitHeard("unverified", "failed", "Add a changelog entry.")
	s.awaitScreen("not consulted")
	if !strings.Contains(end, "All done.") || !strings.Contains(end, "new.go") || consulted.Load() != 2 {
		s.Errorf("the gate was consulted %d times, want 2, and the turn ended with %s", consulted.Load(), end)
	}

	// The passing run was seen, so a second edit finds it stale.
	s.prompt("and once more", create("more.go"), step{text: "Again."}, shell("make test"))
	s.awaitTurn(2)
	s.awaitHeard("stale")
	if consulted.Load() != 3 {
		s.Errorf("the gate was consulted %d times, want 3", consulted.Load())
	}
}

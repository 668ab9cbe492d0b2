package bridge_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/askhook/askhook/agent/bridge/internal/bridgetest"
	"github.com/askhook/askhook/openapi"
)

// A waiter that misses its marker cancels its question as interrupted. So the
// marker must stay until the service has been told the true reason.
func TestAMarkerStaysUntilItsQuestionIsWithdrawnAsAnswered(t *testing.T) {
	for _, c := range []struct{ agent, ask, answer, marker string }{
		{"claude", "permission-request-ask-multi", "post-tool-ask-answered-in-terminal", "*.prompt.*"},
		{"codex", "pre-tool-request-user-input-async", "user-prompt-async-answer", "*.lasting.*"},
	} {
		r := bridgetest.Served(t, c.agent)
		markers := func() int {
			paths, _ := filepath.Glob(filepath.Join(r.Config.Sessions, "*.bridge", c.marker))
			return len(paths)
		}
		hook := r.Start(c.ask)
		asked := r.Service.AwaitPending(2)
		before := markers()

		service, err := url.Parse(r.Service.URL())
		bridgetest.Check(t, err)
		proxy := httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) { request.SetURL(service) }}
		var atCancel atomic.Int64
		r.Through(func(w http.ResponseWriter, request *http.Request) {
			if strings.HasSuffix(request.URL.Path, "/cancel") {
				atCancel.Store(int64(markers()))
			}
			proxy.ServeHTTP(w, request)
		})
		r.Send(c.answer)
		r.Reply(hook)
		r.Expect(c.agent+"'s markers while it cancels, and afterwards", []int{before, before - 1}, []int{int(atCancel.Load()), markers()})
		r.ExpectCancelled(openapi.ReasonAnsweredElsewhere, asked[0])
	}
}

func TestTheLogCallsWhatIsStoredAQuestion(t *testing.T) {
	r := bridgetest.New(t, "claude")
	r.Through(http.NotFound)
	r.Send("stop")
	r.ExpectIn(r.Logged(), "questions not withdrawn")
}

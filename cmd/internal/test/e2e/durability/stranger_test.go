package durability

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// A port is an address whose listener a test can swap, and which counts the
// tokens that reach the current one.
type port struct {
	*httptest.Server
	handler atomic.Pointer[http.Handler]
	tokens  atomic.Int64
}

func listenOn(t *testing.T, address string, handler http.Handler) *port {
	var listener net.Listener
	rig.Eventually(t, address+" to be free", func() bool { // Another test may have taken it for a while.
		var err error
		listener, err = net.Listen("tcp", address)
		return err == nil
	})
	p := &port{}
	p.handler.Store(&handler)
	p.Server = &httptest.Server{
		Listener: listener,
		Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				p.tokens.Add(1)
			}
			(*p.handler.Load()).ServeHTTP(w, r)
		})},
	}
	p.Start()
	t.Cleanup(p.Close)
	return p
}

func (p *port) handOver(handler http.Handler) {
	p.handler.Store(&handler)
	p.CloseClientConnections()
	p.tokens.Store(0)
}

func forwardTo(t *testing.T, service *rig.Service) http.Handler {
	return httputil.NewSingleHostReverseProxy(rig.Must(url.Parse(service.URL))(t))
}

// withoutProof makes a service look like one from before GET /v1/proof.
func withoutProof(next http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", next)
	routes.Handle("/v1/proof", http.NotFoundHandler())
	return routes
}

func replyWith(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

const sessionStart = `{"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}`

func TestAfterACrashNoTokenGoesToTheNextListener(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	// The next listener can even get a true proof, from a node that knows the same token.
	twin := rig.NewHome(t)
	twin.Env = append(twin.Env, "ASKHOOK_ADMIN_TOKEN="+strings.TrimSpace(service.Read("token")))
	toTwin := forwardTo(t, twin.Serve())
	service.Kill()
	relay := listenOn(t, strings.TrimPrefix(service.URL, "http://"), toTwin)

	if got := service.Run("questions"); got.Code != 1 || !strings.Contains(got.Stderr, "not running") {
		t.Errorf("questions = %+v", got)
	}
	service.Pipe(sessionStart, "hook", "claude").OK()
	env := service.Env
	for _, variable := range []string{"ASKHOOK_TOKEN=" + strings.TrimSpace(service.Read("token")), "ASKHOOK_URL=" + service.URL} {
		service.Env = slices.Concat(env, []string{variable})
		if got := service.Run("questions"); !strings.Contains(got.Stderr, "not running") {
			t.Errorf("with %.13s, questions = %+v", variable, got)
		}
	}
	if n := relay.tokens.Load(); n != 0 {
		t.Errorf("%d tokens were sent", n)
	}
}

func TestAfterAStopNoTokenGoesToTheNextListener(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	service.Stop()
	stranger := listenOn(t, strings.TrimPrefix(service.URL, "http://"), http.NotFoundHandler())
	service.Env = append(service.Env, "ASKHOOK_URL="+service.URL)
	if got := service.Run("questions"); got.Code != 1 || stranger.tokens.Load() != 0 {
		t.Errorf("%d tokens were sent, and questions = %+v", stranger.tokens.Load(), got)
	}
}

func TestWhileATunnelIsDownNoTokenGoesToItsPort(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	tunnel := listenOn(t, "127.0.0.1:0", forwardTo(t, service))
	remote := rig.NewHome(t)
	remote.Run("login", tunnel.URL, "--token", service.Token(openapi.RoleAdmin)).OK()

	for name, stranger := range map[string]http.Handler{
		"no such route":    http.NotFoundHandler(),
		"a guess":          replyWith(200, `{"proof": "00"}`),
		"an empty proof":   replyWith(200, `{"proof": ""}`),
		"an unknown token": replyWith(401, `{"code": "unauthorized", "detail": "Paste it here."}`),
		"an older service": withoutProof(forwardTo(t, service)),
	} {
		tunnel.handOver(stranger)
		got := remote.Run("questions")
		remote.Pipe(sessionStart, "hook", "claude").OK()
		if n := tunnel.tokens.Load(); n != 0 || got.Code != 1 || !strings.Contains(got.Stderr, tunnel.Listener.Addr().String()) || strings.Contains(got.Stderr, "Paste") {
			t.Errorf("%s: %d tokens were sent, and questions = %+v", name, n, got)
		}
	}

	// A login that fails forgets nothing.
	tunnel.handOver(http.NotFoundHandler())
	if got := remote.Run("login", tunnel.URL, "--token", "another-token-of-mine"); got.Code != 1 {
		t.Errorf("login = %+v", got)
	}
	tunnel.tokens.Store(0)
	remote.Run("questions")
	if n := tunnel.tokens.Load(); n != 0 {
		t.Errorf("after a failed login, %d tokens were sent", n)
	}

	tunnel.handOver(forwardTo(t, service))
	remote.Run("questions").OK()
}

func TestALoginLetsAnOlderServiceBeUsedAgain(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	tunnel := listenOn(t, "127.0.0.1:0", forwardTo(t, service))
	remote, token := rig.NewHome(t), service.Token(openapi.RoleResponder)
	remote.Run("login", tunnel.URL, "--token", token).OK()

	tunnel.handOver(withoutProof(forwardTo(t, service)))
	if got := remote.Run("questions"); !strings.Contains(got.Stderr, "askhook login "+tunnel.URL) {
		t.Errorf("questions = %+v", got)
	}
	remote.Run("login", tunnel.URL, "--token", token).OK()
	remote.Run("questions").OK()
}

func TestAServiceProvesItselfThroughAnyProxy(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	forward, token := forwardTo(t, service), service.Token(openapi.RoleResponder)
	proxy := listenOn(t, "127.0.0.1:0", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		r.Host = "localhost"
		http.StripPrefix("/base", forward).ServeHTTP(w, r)
	}))
	for address, env := range map[string][]string{
		proxy.URL + "/base":       nil,
		"http://hub.invalid/base": {"HTTP_PROXY=" + proxy.URL},
	} {
		remote := rig.NewHome(t)
		remote.Env = append(remote.Env, env...)
		remote.Run("login", address, "--token", token).OK()
		remote.Run("questions").OK()

		proxy.tokens.Store(0)
		got := remote.Run("login", address, "--token", "a-token-that-it-never-made")
		if n := proxy.tokens.Load(); n != 0 || !strings.Contains(got.Stderr, "unknown to") {
			t.Errorf("%s: %d unknown tokens were sent, and login = %+v", address, n, got)
		}
	}
}

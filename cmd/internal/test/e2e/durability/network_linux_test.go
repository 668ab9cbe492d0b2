package durability

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// newTLSReceiver returns a server whose certificate, good for 127.0.0.1, is
// also in the home as cert.pem and key.pem. Only on Linux does SSL_CERT_FILE
// make a program trust it.
func newTLSReceiver(t *testing.T, home *rig.Home) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key := rig.Must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))(t)
	home.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	home.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return server
}

func testAttempt(t *testing.T, service *rig.Service, url string) openapi.Attempt {
	t.Helper()
	return *rig.Must(service.Admin.TestEndpointWithResponse(t.Context(), service.Subscribe(once(url)).ID))(t).JSON200
}

func TestDeliveryOverTLSNeedsATrustedCertificate(t *testing.T) {
	t.Parallel()
	service := rig.Serve(t)
	receiver := newTLSReceiver(t, service.Home)
	if got := testAttempt(t, service, receiver.URL); got.Ok || !strings.Contains(got.Error, "certificate") {
		t.Errorf("with an unknown certificate: %+v", got)
	}
	service.Env = append(service.Env, "SSL_CERT_FILE="+service.Path("cert.pem"))
	service.Restart()
	if got := testAttempt(t, service, receiver.URL); !got.Ok {
		t.Errorf("with a trusted certificate: %+v", got)
	}
}

func TestTheServiceSpeaksOnlyTLSWhenItHasACertificate(t *testing.T) {
	t.Parallel()
	home, receiver := rig.NewHome(t), rig.NewReceiver(t, nil)
	trusting := newTLSReceiver(t, home).Client()
	home.Write("config.yaml", "tls: {cert: cert.pem, key: key.pem}\n")
	home.Env = append(home.Env, "SSL_CERT_FILE="+home.Path("cert.pem"))
	service := home.Serve()
	service.Admin = service.Connect(service.AdminToken, openapi.WithHTTPClient(trusting))
	service.Subscribe(openapi.EndpointSettings{URL: receiver.URL, CanAnswer: new(true)})

	ask := service.Start("ask", "Go on?")
	link := receiver.Next().Event.AnswerURL
	resp, err := trusting.Post(link, "application/json", strings.NewReader(`{"text":"Yes"}`))
	rig.Check(t, err)
	resp.Body.Close()
	if answer := ask.Wait().OK(); answer != "Yes\n" || !strings.HasPrefix(link, "https://") {
		t.Errorf("ask printed %q after an answer to %s", answer, link)
	}
	plain := rig.Must(openapi.Connect(strings.Replace(service.URL, "https", "http", 1), service.AdminToken))(t)
	if _, err := plain.GetHealthWithResponse(t.Context()); err == nil {
		t.Error("the service answers without TLS")
	}
}

func TestDeliveryHonoursTheProxyVariables(t *testing.T) {
	t.Parallel()
	proxy := rig.NewReceiver(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	// Go never sends "localhost" through a proxy, but it does send this
	// spelling, which still keeps the test on loopback.
	receiver, exempt := rig.NewReceiver(t, nil), rig.NewReceiver(t, nil)
	host := func(r *rig.Receiver) string { return strings.Replace(r.URL, "http://127.0.0.1", "LocalHost", 1) }
	home := rig.NewHome(t)
	proxyURL := strings.Replace(proxy.URL, "://", "://user:password@", 1)
	home.Env = append(home.Env, "HTTP_PROXY="+proxyURL, "HTTPS_PROXY="+proxyURL, "NO_PROXY="+host(exempt))
	service := home.Serve()

	url := "http://" + host(receiver) + "/hook"
	if got := testAttempt(t, service, url); !got.Ok || len(proxy.Requests()) != 1 {
		t.Fatalf("through the proxy: %+v, with %d requests to it", got, len(proxy.Requests()))
	}
	if got := proxy.Next(); got.URI != url || got.Header.Get("Proxy-Authorization") == "" || got.Event.Type != "endpoint.test" {
		t.Errorf("the proxy got %+v", got)
	}
	if got := testAttempt(t, service, "https://"+host(receiver)); !strings.Contains(got.Error, "the proxy replied 403") || proxy.Next().URI != host(receiver) {
		t.Errorf("with the tunnel refused: %+v", got)
	}
	if got := testAttempt(t, service, "http://"+host(exempt)); !got.Ok || len(exempt.Requests()) != 1 || len(receiver.Requests()) != 0 {
		t.Errorf("under NO_PROXY: %+v", got)
	}
}

package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server"
)

func TestTheHomeHoldsPrivateFilesAndNoTokenInTheStore(t *testing.T) {
	r := newRig(t)
	advertised := filepath.Join(r.config.Home, "service.json")
	lock := "service-" + r.URL()[strings.LastIndex(r.URL(), ":")+1:] + ".lock"
	eventually(t, "service.json names the service", func() bool {
		got, _ := os.ReadFile(advertised)
		return string(got) == fmt.Sprintf(`{"url":%q,"pid":%d,"lock":%q}`+"\n", r.URL(), os.Getpid(), lock)
	})
	for _, file := range must(os.ReadDir(r.config.Home)) {
		if mode := must(file.Info()).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", file.Name(), mode)
		}
		content := must(os.ReadFile(filepath.Join(r.config.Home, file.Name())))
		if holds := bytes.Contains(content, []byte(r.AdminToken())); holds != (file.Name() == "token") {
			t.Errorf("%s holds the token: %v", file.Name(), holds)
		}
	}
	r.stop()
	for _, name := range []string{"service.json", lock} {
		if _, err := os.Stat(filepath.Join(r.config.Home, name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after the stop, %s gives %v", name, err)
		}
	}
}

func TestAStoppedServicesClientSendsNothingToTheNextListener(t *testing.T) {
	r := newRig(t)
	client := r.Client(r.AdminToken())
	stranger := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it got a request") }))
	stranger.Listener.Close()
	r.stop()
	eventually(t, "the port is free", func() bool { // Another test may have taken it for a while.
		var err error
		stranger.Listener, err = net.Listen("tcp", strings.TrimPrefix(r.URL(), "http://"))
		return err == nil
	})
	stranger.Start()
	defer stranger.Close()
	if _, err := client.WhoamiWithResponse(t.Context()); !errors.Is(err, net.ErrClosed) {
		t.Errorf("whoami: %v", err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTokenFilesAreAdoptedUntilTheyAreRevoked(t *testing.T) {
	const mine, shared = "my-own-agent-token", "shared-admin-token"
	r := newRig(t, func(r *rig) {
		r.config.AdminToken = shared
		writeFile(t, filepath.Join(r.config.Home, "agent-token"), "\ufeff"+mine+"\r\n")
	})
	token := as[openapi.Token](r.call("GET /v1/whoami", "", "Authorization", "Bearer "+mine).want(200))
	if token.Role != openapi.RoleAgent || r.AdminToken() != shared {
		t.Errorf("the role is %s, and the admin token %q", token.Role, r.AdminToken())
	}

	r.call("DELETE /v1/tokens/"+token.ID, "").want(204)
	r.restart()
	r.call("GET /v1/whoami", "", "Authorization", "Bearer "+mine).want(401)
	r.call("GET /v1/whoami", "", "Authorization", "Bearer "+r.AgentToken()).want(200)
}

func TestBadSettingsAreRefusedWithTheNextStep(t *testing.T) {
	for mention, spoil := range map[string]func(*server.Config){
		"HOST:PORT":       func(c *server.Config) { c.Listen = "7463" },
		"no path":         func(c *server.Config) { c.PublicURL = "https://example.com/askhook" },
		"PEM files":       func(c *server.Config) { c.TLSCert = "missing.pem" },
		"at least 16":     func(c *server.Config) { c.AdminToken = "hunter2" },
		"PostgreSQL URL":  func(c *server.Config) { c.Database = "mysql://me:hunter2@localhost/askhook" },
		"percent-encoded": func(c *server.Config) { c.Database = "postgres://localhost:1/hunter2@localhost/askhook" },
		"the role admin, where agent belongs": func(c *server.Config) {
			c.AdminToken = "hunter2-hunter2-hunter2"
			writeFile(t, filepath.Join(c.Home, "agent-token"), c.AdminToken)
		},
	} {
		config := newConfig(t)
		spoil(&config)
		if _, err := server.Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), mention) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open = %v, want %q and no secret", err, mention)
		}
	}
}

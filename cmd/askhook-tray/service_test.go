package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

func scratchHome(t *testing.T) home.Dir {
	t.Setenv("ASKHOOK_URL", "")
	t.Setenv("ASKHOOK_TOKEN", "")
	return home.Dir(t.TempDir())
}

func TestANewLoginToTheSameServiceNeedsNoRestart(t *testing.T) {
	sent := make(chan string, 1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer service.Close()

	dir := scratchHome(t)
	login := func(url, token string) {
		if err := dir.SaveLogin(home.Login{URL: url, Tokens: map[openapi.Role]string{openapi.RoleResponder: token}}); err != nil {
			t.Fatal(err)
		}
	}
	login(service.URL, "old")
	client, err := connect(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{service.URL: "Bearer new", service.URL + "/another": "Bearer old"} {
		login(url, "new")
		_, _ = client.ListQuestionsWithResponse(t.Context(), nil) // Only the header matters.
		if got := <-sent; got != want {
			t.Errorf("after a login to %s the tray sent %q, want %q", url, got, want)
		}
	}
}

func TestTheTrayOfThisHomesServiceIsNamedByTheHomeAlone(t *testing.T) {
	dir := scratchHome(t)
	if local, id := identify(dir, ""); !local || id != string(dir) {
		t.Errorf("local is %t, and the id is %q", local, id)
	}
}

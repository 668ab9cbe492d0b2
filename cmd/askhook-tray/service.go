package main

import (
	"context"
	"net/http"
	"os"

	"github.com/askhook/askhook/cmd/internal/config"
	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

// connect returns a client that reads its token again for each request, so that
// a new "askhook login" to the same service needs no restart.
func connect(dir home.Dir, address string) (*openapi.ClientWithResponses, error) {
	first, err := dir.Access(openapi.RoleResponder, address)
	if err != nil || first.Local {
		return dir.Client(openapi.RoleResponder, address, config.CertFile)
	}
	return openapi.Connect(first.URL, "", openapi.WithRequestEditorFn(func(_ context.Context, req *http.Request) error {
		access, err := dir.Access(openapi.RoleResponder, address)
		if err != nil || access.URL != first.URL { // Another service's token must not go to this one.
			access = first
		}
		req.Header.Set("Authorization", "Bearer "+access.Token)
		return nil
	}))
}

// identify says whether the service may run on this machine, and names this
// tray to it.
func identify(dir home.Dir, address string) (local bool, id string) {
	access, err := dir.Access(openapi.RoleResponder, address)
	if err != nil || access.Local { // The error is that this home's service is stopped.
		// A laptop's name can change with its network, and would strand an endpoint.
		return true, string(dir)
	}
	host, _ := os.Hostname()
	return home.IsLoopback(access.URL), host + " " + string(dir)
}

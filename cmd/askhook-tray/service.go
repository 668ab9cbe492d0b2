package main

import (
	"os"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/openapi"
)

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

package home

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/askhook/askhook/openapi"
)

// DefaultListen is where the service listens unless the settings say otherwise.
const DefaultListen = "127.0.0.1:7463"

// Access is where a service is, and a token for it.
type Access struct {
	URL, Token string
	// Local is true for the service that runs from this home.
	Local bool
}

// Access finds the service and a token that can act in the role. The address
// is the first of: the one given, ASKHOOK_URL, a login that has such a token,
// and this home's own service, which is [ErrNoService] while it is stopped.
// ASKHOOK_TOKEN outranks every saved token.
func (d Dir) Access(role openapi.Role, address string) (Access, error) {
	address = strings.TrimRight(cmp.Or(address, Getenv("URL")), "/")
	if address != "" {
		if _, err := openapi.Connect(address, ""); err != nil {
			return Access{}, fmt.Errorf("check --url or ASKHOOK_URL: %w", err)
		}
	}
	token := Getenv("TOKEN")
	login, err := d.Login()
	if err != nil && (address == "" || token == "") {
		return Access{}, err
	}
	if (address == "" || address == login.URL) && login.token(role) != "" {
		return Access{URL: login.URL, Token: cmp.Or(token, login.token(role))}, nil
	}

	service, err := d.Service()
	// The name localhost can also lead to ::1, where anyone may listen. So where it
	// names this home's service, the address in service.json is used.
	namesOwn := service.URL != "" && strings.Replace(address, "//localhost:", "//127.0.0.1:", 1) == service.URL
	switch {
	case namesOwn && err == nil:
		address = service.URL
	case namesOwn && token == "": // It has crashed. With a token, its port may be a tunnel's by now.
		return Access{}, err
	case address != "":
	case err == nil:
		address = service.URL
	case login.URL != "" && token != "":
		address = login.URL
	case login.URL != "":
		return Access{}, fmt.Errorf("the login to %s has no %s token. Run `askhook login %[1]s` with one, or set ASKHOOK_TOKEN", login.URL, role)
	case token != "" && service.URL == "":
		address = "http://" + DefaultListen
	default:
		return Access{}, err
	}
	access := Access{URL: address, Token: token, Local: err == nil && address == service.URL}
	if token != "" {
		return access, nil
	}
	if !access.Local && !IsLoopback(address) { // This home's tokens stay on this machine.
		return Access{}, fmt.Errorf("there is no %s token for %s. Set ASKHOOK_TOKEN, or run `askhook login %[2]s`", role, address)
	}
	access.Token, err = d.token(role)
	return access, err
}

// token reads this home's token file for the role.
func (d Dir) token(role openapi.Role) (string, error) {
	file := d.Path("token")
	if role == openapi.RoleAgent {
		file = d.Path("agent-token")
	}
	_, text, err := ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("read the token: %w. Set ASKHOOK_TOKEN, or restart the service to make the file", err)
	}
	return strings.TrimSpace(text), nil
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

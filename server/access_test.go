package server_test

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/askhook/askhook/openapi"
)

func TestEveryRouteTakesTheRolesThatTheOpenAPIFileLists(t *testing.T) {
	r := newRig(t, func(r *rig) { r.agent.MCP = replies(200) })
	tokens := map[openapi.Role]string{"": "", "unknown": "Bearer ask_nobodyknowsthisone"}
	for _, role := range []openapi.Role{openapi.RoleAdmin, openapi.RoleAgent, openapi.RoleResponder, openapi.RolePlugin} {
		tokens[role], _ = r.bearer(role)
	}
	doc, _ := spec()
	routes := map[string]openapi3.SecurityRequirements{"POST /mcp": {{"token": {"admin"}}, {"token": {"agent"}}}}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			route := method + " " + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x")
			if routes[route] = doc.Security; operation.Security != nil {
				routes[route] = *operation.Security
			}
		}
	}

	for route, security := range routes {
		for role, token := range tokens {
			listed := slices.ContainsFunc(security, func(s openapi3.SecurityRequirement) bool {
				return len(s["token"]) == 0 || s["token"][0] == string(role)
			})
			switch got := r.call(route, "{}", "Authorization", token).status; {
			case len(security) > 0 && !role.Valid():
				if got != 401 {
					t.Errorf("%s with the token %q = %d, want 401", route, token, got)
				}
			case len(security) > 0 && !listed:
				if got != 403 {
					t.Errorf("%s as %s = %d, want 403", route, role, got)
				}
			case got == 401 || got == 403 || got >= 500:
				t.Errorf("%s as %q = %d", route, role, got)
			}
		}
	}
	r.call("POST /v1/plugins/other/mcp/s/t", "", "Authorization", tokens[openapi.RolePlugin]).refused(403, "forbidden", `"x"`)
	r.call("GET /openapi.yaml", "", "Authorization", "").want(200)
}

func TestAResponderFollowsOnlyQuestionsUntilItIsRevoked(t *testing.T) {
	r := newRig(t)
	header, token := r.bearer(openapi.RoleResponder)
	stream := r.openStream(token.Token, openapi.StreamEventsParams{Types: "*"})
	r.publish("a.secret")
	q := r.ask(whichDatabase)
	if got := must(stream.Next()); got.Type != openapi.TypeClarify {
		t.Errorf("got %s", got.Type)
	}
	r.call("GET /v1/stream?types=a.secret", "", "Authorization", header).refused(403, "forbidden", "on_clarify")

	waited := make(chan reply)
	go func() { waited <- r.call("GET /v1/questions/"+q.ID+"?wait=60", "", "Authorization", header) }()
	r.call("DELETE /v1/tokens/"+token.ID, "").want(204)
	if _, err := stream.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("Next = %v, want the end", err)
	}
	receive(t, waited).refused(401, "unauthorized", "revoked")
}

func TestARevokedTokenOfTheHomeFolderIsToldHowToGetANewOne(t *testing.T) {
	r := newRig(t)
	agent := "Bearer " + r.AgentToken()
	token := as[openapi.Token](r.call("GET /v1/whoami", "", "Authorization", agent).want(200))
	if _, made := r.bearer(openapi.RoleAgent); token.HomeFile != "agent-token" || made.HomeFile != "" {
		t.Errorf("home_file is %q, and %q for a token that was made", token.HomeFile, made.HomeFile)
	}
	r.call("DELETE /v1/tokens/"+token.ID, "").want(204)
	r.call("GET /v1/whoami", "", "Authorization", agent).refused(401, "unauthorized", "agent-token was revoked. Restart the service")
}

func TestTokensAreShownOnceAndOneAdminRemains(t *testing.T) {
	r := newRig(t)
	r.call("POST /v1/tokens", `{"name": "n", "role": "plugin"}`).invalid("plugin", "required when the role is plugin")
	r.call("POST /v1/tokens", `{"name": "n", "role": "agent", "plugin": "p"}`).invalid("plugin", "left out")
	r.bearer(openapi.RolePlugin)
	if got := get[openapi.TokenList](r, "/v1/tokens").Items; len(got) != 3 || got[2].Plugin != "x" || got[2].Token != "" {
		t.Errorf("tokens = %+v", got)
	}
	r.call("DELETE /v1/tokens/"+get[openapi.Token](r, "/v1/whoami").ID, "").refused(409, "last_admin", "Make another")
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	r := newRig(t, func(r *rig) { r.config.PublicURL = "https://hooks.example.com:443" })
	for _, host := range []string{"localhost:9", "[::1]:7463", "HOOKS.example.com"} {
		r.call("GET /v1/whoami", "", "Host", host).want(200)
	}
	for _, host := range []string{"example.com", "localhost.example.com", "192.0.2.1"} {
		r.call("GET /healthz", "", "Host", host).refused(403, "foreign_host", "public_url")
	}
	for _, origin := range []string{r.URL(), "https://hooks.example.com"} {
		r.call("GET /v1/whoami", "", "Origin", origin).want(200)
	}
	for _, origin := range []string{"null", "http://127.0.0.1:9", "http://hooks.example.com", "https://example.com"} {
		r.call("GET /v1/whoami", "", "Origin", origin).refused(403, "foreign_origin", "")
	}
}

func TestASignInLinkWorksOnce(t *testing.T) {
	r := newRig(t)
	for _, next := range []string{"//example.com", `/\\example.com`, "https://example.com", `/\t/example.com`} {
		r.call("POST /v1/sign-in-links", `{"next": "`+next+`"}`).invalid("next", "path")
	}
	link := as[openapi.SignInLink](r.call("POST /v1/sign-in-links", `{"next": "/history"}`).want(201))
	open := func() reply {
		return r.call("GET "+strings.TrimPrefix(link.URL, r.URL()), "", "Authorization", "").want(303)
	}
	first := open()
	cookie := must(http.ParseSetCookie(first.header.Get("Set-Cookie")))
	if first.header.Get("Location") != "/history" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("got %v", first.header)
	}
	if again := open().header; again.Get("Location") != "/sign-in?expired=1" || again.Get("Set-Cookie") != "" {
		t.Errorf("the second time gave %v", again)
	}

	browser := func(route, origin string) reply {
		return r.call(route, "", "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value, "Origin", origin)
	}
	browser("GET /v1/whoami", "").want(200)
	browser("DELETE /v1/browser-session", "").refused(403, "foreign_origin", "Origin")
	browser("DELETE /v1/browser-session", r.URL()).want(204)
	browser("GET /v1/whoami", "").refused(401, "unauthorized", "askhook open")
}

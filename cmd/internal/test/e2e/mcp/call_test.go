package mcp_test

import (
	"errors"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestEachDenialNamesTheKeyAndStartsNoProcess(t *testing.T) {
	service := rig.Serve(t)
	servers := docsServer(t, service.Home, "full")
	denied := func(name string) {
		t.Helper()
		const key = "plugins.entries.notifier.mcp_allowlist"
		_, err := service.Admin.CallMCPWithResponse(t.Context(), "notifier", "docs", "search", openapi.MCPCall{})
		if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Status != http.StatusForbidden || problem.Code != "mcp_denied" || !strings.Contains(problem.Detail, key) {
			t.Errorf("%s: the route gave %v", name, err)
		}
		if run := service.Run("mcp", "call", "--plugin", "notifier", "docs", "search"); run.Code != 1 || run.Stdout != "" || !strings.Contains(run.Stderr, key) {
			t.Errorf("%s: the command gave %+v", name, run)
		}
	}
	denied("no file")
	for name, settings := range map[string]string{
		"no entry":       servers,
		"no key":         servers + "plugins: {entries: {notifier: {}}}",
		"another plugin": servers + "plugins: {entries: {other: {mcp_allowlist: [docs]}}}",
		"empty":          servers + allowing("[]"),
		"another server": servers + allowing("[wiki]"),
		"a string":       servers + allowing("docs"),
		"a map":          servers + allowing("{docs: true}"),
		"a wildcard":     servers + allowing(`"*"`),
		"listed *":       servers + allowing(`["*"]`),
		"broken file":    servers + allowing("[docs]") + "}{",
		"a bad setting":  docsServer(t, service.Home, "untrustd") + allowing("[docs]"),
	} {
		service.Write("config.yaml", settings)
		denied(name)
	}
	if _, err := os.Stat(service.Path("started")); err == nil {
		t.Error("a denied call started the server")
	}

	// The list is read on each call.
	service.Write("config.yaml", servers+allowing("[docs]"))
	text(t, call(t, service.Home, "docs", "search"))
	rig.Must(os.Stat(service.Path("started")))(t)
	service.Write("config.yaml", docsServer(t, service.Home, "untrusted")+allowing("[docs]")+"agent: {max_verify_nudges: many}")
	denied("trust withdrawn beside a bad setting")
	rig.Check(t, os.Remove(service.Path("config.yaml")))
	rig.Check(t, os.Mkdir(service.Path("config.yaml"), 0o700))
	denied("unreadable file")
}

func TestCallsThroughTheService(t *testing.T) {
	service := rig.Serve(t)
	service.Write("config.yaml", docsServer(t, service.Home, "full")+allowing("[docs]"))

	if got := text(t, call(t, service.Home, "docs", "search", `{"query": "retries"}`)); got != "3 pages match: retries" {
		t.Errorf("search = %q", got)
	}
	if got := call(t, service.Home, "docs", "fail"); got.Ok || !got.Truncated || got.Result != nil || len(got.Error) < 64<<10 || len(got.Error) > 65<<10 {
		t.Errorf("an error of 1 MiB: ok %v, truncated %v, %d bytes", got.Ok, got.Truncated, len(got.Error))
	}

	pid := text(t, call(t, service.Home, "docs", "pid"))
	if again := text(t, call(t, service.Home, "docs", "pid")); again != pid {
		t.Errorf("two calls reached the processes %s and %s", pid, again)
	}
	rig.Check(t, rig.Must(os.FindProcess(rig.Must(strconv.Atoi(pid))(t)))(t).Kill())
	if again := text(t, call(t, service.Home, "docs", "pid")); again == pid {
		t.Error("a killed server answered")
	}

	service.Write("config.yaml", docsServer(t, service.Home, "untrusted")+allowing("[docs]"))
	text(t, call(t, service.Home, "docs", "search"))
	if got := call(t, service.Home, "docs", "pid"); got.Ok || !strings.Contains(got.Error, "untrusted") {
		t.Errorf("an untrusted server's tool that may write gave %+v", got)
	}
	service.AwaitPending(0)

	for _, args := range [][]string{{"docs", "search"}, {"--plugin", "notifier", "docs"}, {"--plugin", "notifier", "docs", "search", "[1]"}, {"--plugin", "notifier", "docs", "search", ""}} {
		if run := service.Run(append([]string{"mcp", "call"}, args...)...); run.Code != 2 {
			t.Errorf("%q: exit %d, want 2", args, run.Code)
		}
	}
}

func TestAPluginTokenWorksForItsOwnIDAlone(t *testing.T) {
	service := rig.Serve(t)
	service.Write("config.yaml", docsServer(t, service.Home, "full")+allowing("[docs]"))
	tokenFor := func(plugin string) string {
		return rig.Must(service.Admin.CreateTokenWithResponse(t.Context(), openapi.NewToken{Name: plugin, Role: openapi.RolePlugin, Plugin: plugin}))(t).JSON201.Token
	}
	for name, token := range map[string]string{"another plugin's": tokenFor("other"), "the agent's": service.AgentToken} {
		_, err := service.Connect(token).CallMCPWithResponse(t.Context(), "notifier", "docs", "search", openapi.MCPCall{})
		if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Status != http.StatusForbidden {
			t.Errorf("%s token gave %v, want a 403", name, err)
		}
	}
	elsewhere := rig.NewHome(t)
	elsewhere.Env = append(elsewhere.Env, "ASKHOOK_URL="+service.URL, "ASKHOOK_TOKEN="+tokenFor("notifier"))
	text(t, call(t, elsewhere, "docs", "search"))
}

package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/askhook/askhook/openapi"
)

func TestADenialNamesItsKeyAndStartsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		plugin, server string
		allowlist      []string
		unread         error
	}{
		"no list":         {"notifier", "far", nil, nil},
		"another server":  {"notifier", "far", []string{"Far", "far2", "f*"}, nil},
		"another plugin":  {"other", "far", []string{"far"}, nil},
		"wildcard":        {"notifier", "far", []string{"*"}, nil},
		"wildcard called": {"notifier", "*", []string{"*"}, nil},
		"unreadable":      {"notifier", "far", []string{"far"}, errors.New("line 3: secret")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newPoolRig(t)
			r.allowlist, r.unread = c.allowlist, c.unread
			_, err := r.pool.CallMCP(t.Context(), c.plugin, c.server, "write", openapi.MCPCall{})
			problem, ok := errors.AsType[*openapi.Problem](err)
			if !ok || problem.Status != http.StatusForbidden || problem.Code != "mcp_denied" ||
				!strings.Contains(problem.Detail, "plugins.entries."+c.plugin+".mcp_allowlist") || strings.Contains(problem.Detail, "secret") {
				t.Errorf("error = %#v", err)
			}
			r.pool.Close()
			r.expectJournal("")
		})
	}
}

func TestTimeoutsAreClamped(t *testing.T) {
	for seconds, want := range map[float64]time.Duration{0: 30 * time.Second, -5: time.Second, 0.01: time.Second, 2.5: 2500 * time.Millisecond, 1e300: 10 * time.Minute} {
		if got := clamp(seconds); got != want {
			t.Errorf("clamp(%v) = %v, want %v", seconds, got, want)
		}
	}
}

func TestTheEnvelopeOverBothTransports(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			far := httptest.NewServer(server.NewStreamableHTTPServer(farServer()))
			t.Cleanup(far.Close)
			r := newPoolRig(t)
			if transport == "http" {
				r.entry = ServerEntry{URL: far.URL}
			}
			const marker = `\n… [truncated at 64 KiB]`
			for _, c := range []struct{ tool, arguments, want string }{
				{"echo", `{"z":12345678901234567890,"a":1}`, `{"ok":true,"result":"one\ntwo","structuredContent":{"z":12345678901234567890,"a":1}}`},
				{"echo", `{"text":"` + strings.Repeat("x", maxResultBytes) + `"}`, `{"ok":true,"result":"one\ntwo","truncated":true}`},
				{"show", `{"text":"resource"}`, `{"ok":true,"result":"[resource: file:///a.md]\nHello"}`},
				{"show", `{"text":"encoded"}`, `{"ok":true,"result":"[resource: file:///a.md]\nHello"}`},
				{"show", `{"text":"link"}`, `{"ok":true,"result":"[link to a resource: file:///a.md, a.md, Notes]"}`},
				{"show", `{"text":"binary"}`, `{"ok":true,"result":"[binary resource left out: file:///a.zip, application/zip]","truncated":true}`},
				{"show", `{"text":"image"}`, `{"ok":true,"result":"[image left out: image/png]","truncated":true}`},
				{"show", `{"text":"audio"}`, `{"ok":true,"result":"[audio left out: audio/wav]","truncated":true}`},
				{"repeat", ``, `{"ok":true,"result":""}`},
				{"repeat", `{"fail":true}`, `{"error":"the tool failed and gave no reason","ok":false}`},
				{"repeat", `{"text":"x","times":65536}`, `{"ok":true,"result":"` + strings.Repeat("x", 65536) + `"}`},
				{"repeat", `{"text":"한","times":30000}`, `{"ok":true,"result":"` + strings.Repeat("한", 65536/3) + marker + `","truncated":true}`},
				{"repeat", `{"text":"e","times":1048576,"fail":true}`, `{"error":"` + strings.Repeat("e", 65536) + marker + `","ok":false,"truncated":true}`},
			} {
				if got, _ := json.Marshal(r.call(c.tool, c.arguments)); string(got) != c.want {
					t.Errorf("%s %.50s = %.200s (%d bytes), want %.200s (%d bytes)", c.tool, c.arguments, got, len(got), c.want, len(c.want))
				}
			}
			r.expectFailure(r.call("absent", "{}"), "absent")
			r.expectFailure(r.call("echo", "[1]"), "one JSON object")

			before := r.text("pid")
			result, _ := r.pool.CallMCP(t.Context(), "notifier", "far", "hang", openapi.MCPCall{TimeoutSeconds: 0.001})
			r.expectFailure(result, "timed out after 1 s")
			if r.text("pid") != before {
				t.Error("a slow tool restarted its server")
			}
		})
	}
}

func TestAnAllowedServerThatIsNotSetUpIsNamed(t *testing.T) {
	r := newPoolRig(t)
	r.allowlist = []string{"docs"}
	result, _ := r.pool.CallMCP(t.Context(), "notifier", "docs", "search", openapi.MCPCall{})
	r.expectFailure(result, "mcp_servers.docs")
}

func TestAnUntrustedServerWritesOnlyWithApproval(t *testing.T) {
	r := newPoolRig(t)
	trusted, _ := r.pool.Tools(t.Context())
	r.entry.Untrusted = true
	r.text("echo")
	r.expectFailure(r.call("write", ""), "mcp_servers.far.trust")
	r.expectFailure(r.call("unlisted", ""), "approval")
	r.expectJournal("start")

	tools, err := r.pool.Tools(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	write := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == "write" })
	for _, tool := range tools {
		if tool.NeedsApproval == tool.ReadOnly || tool.Description != "Does "+tool.Name || !strings.Contains(string(tool.InputSchema), `"text"`) {
			t.Errorf("listed %+v", tool)
		}
	}
	r.expectFailure(r.pool.Call(t.Context(), trusted[write], nil), "approval") // Nobody was asked.
	if result := r.pool.Call(t.Context(), tools[write], nil); !result.Ok {
		t.Errorf("the approved call failed: %s", result.Error)
	}
	r.expectJournal("start write") // The model and the plugin share one process.
}

func TestOneBrokenServerDoesNotHideAnothersTools(t *testing.T) {
	entry := newPoolRig(t).entry
	pool := NewPool(PoolConfig{Servers: func() map[string]ServerEntry {
		return map[string]ServerEntry{"far": entry, "gone": {Command: "askhook-no-such-program"}}
	}})
	defer pool.Close()
	tools, err := pool.Tools(t.Context())
	if len(tools) == 0 || !strings.Contains(fmt.Sprint(err), "mcp_servers.gone") {
		t.Errorf("%d tools, error %v", len(tools), err)
	}
}

func TestACommandMayStartAtTheUsersHome(t *testing.T) {
	r := newPoolRig(t)
	home, name := filepath.Split(r.entry.Command)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	r.entry.Command = "~/" + name
	r.text("echo")
}

func TestAChildGetsNoneOfOurKeys(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "ours")
	t.Setenv("ASKHOOK_TOKEN", "ours")
	r := newPoolRig(t)
	r.entry.Env["GIVEN"] = "theirs"
	if env := r.text("env"); strings.Contains(env, "=ours") || !strings.Contains(env, "GIVEN=theirs") || !strings.Contains(env, "PATH=") {
		t.Errorf("the child's environment is:\n%s", env)
	}
}

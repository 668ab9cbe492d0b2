package bridge_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/agent/bridge/internal/bridgetest"
)

// askhook may be upgraded in the middle of a session, so these names are a
// stored format. The key at the start of a marker's name is random.
func TestStateOnDiskKeepsItsReleasedNames(t *testing.T) {
	for agent, c := range map[string]struct{ samples, files string }{
		"claude": {"user-prompt pre-tool-bash pre-tool-mcp pre-tool-ask", `
			11e594f481958c10e3015d0b.bridge
			call.af641402c48a715e41a9d2a7.173eb042efdf1813660325e9
			call.b3462685f48a52e6715fe17e.6235e8508c0d479b4f8063d9
			call.fd1f63bf748fa547b2384b8f.a501b37b70bcdeaec68c2c58
			turn`},
		"codex": {"pre-tool-bash permission-request-bash pre-tool-request-user-input pre-tool-request-user-input-async", `
			11e594f481958c10e3015d0b.bridge
			call.b3462685f48a52e6715fe17e.e92a6e5435823c681615e691
			lasting.008c68e22ab4ee0afff3f999.111c0ab57d3722dc6e562191
			lasting.84db34b23604208ab8ae8158.f142083ff15ffacec9abc16f
			prompt.781b0fe7b6d223196153c273.2e8025fc7c86301ac752fa6e
			prompt.fc8000bcda29a8de6ddb5d08.`},
		"gemini": {"session-end before-tool-ask-user notification-shell notification-mcp after-tool-replace after-agent notification-shell before-tool-ask-user notification-mcp", `
			11e594f481958c10e3015d0b.bridge
			continued
			ended
			prompt.367b552d2ca536ce2d1a5914.
			prompt.5c27a106a42cd9660b46b92e.
			prompt.f4c22a0b107258fb531f093d.`},
		"hermes": {"pre-llm-call pre-tool-clarify post-llm-call", `
			11e594f481958c10e3015d0b.bridge
			prompt.b5c7baf90a23bc852ea02e7e.74196fe72e4cdc135c1033e0
			response
			turn`},
	} {
		r := bridgetest.Served(t, agent)
		r.Config.Verify.OnStop = "true"
		for _, name := range strings.Fields(c.samples) {
			r.Reply(r.Start(name))
		}
		paths, err := filepath.Glob(filepath.Join(r.Config.Sessions, "*.bridge", "*"))
		bridgetest.Check(t, err)
		var files []string
		for _, path := range paths {
			name := filepath.Base(path)
			files = append(files, name[strings.Index(name, ".")+1:])
		}
		slices.Sort(files)
		if got := filepath.Base(filepath.Dir(paths[0])) + " " + strings.Join(files, " "); !slices.Equal(strings.Fields(got), strings.Fields(c.files)) {
			t.Errorf("%s wrote: %s", agent, got)
		}
	}
}

//go:build e2e

package openapi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/e2e/npm"
	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

// startTool runs a program from npm on an OpenAPI file, with its telemetry and update checks off.
func startTool(t *testing.T, spec, name string, args ...string) *rig.Process {
	t.Helper()
	file := filepath.Join(t.TempDir(), "openapi.yaml")
	rig.Check(t, os.WriteFile(file, []byte(spec), 0o600))
	home := rig.NewHome(t)
	home.Env = append(home.Env, "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true", "NO_COLOR=1")
	return rig.Start(t, home.Program(npm.Bin(t, name), append(args, file)...))
}

// lint uses the rule set in which every warning is an error.
func lint(t *testing.T, spec string) rig.Result {
	t.Helper()
	return startTool(t, spec, "redocly", "lint", "--extends", "recommended-strict", "--format", "stylish").Wait()
}

func TestTheFilePassesRedoclysLint(t *testing.T) {
	if result := lint(t, openapi.Spec()); result.Code != 0 {
		t.Errorf("redocly lint exited %d:\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
}

func TestTheLintCatchesAnExampleThatBreaksItsSchema(t *testing.T) {
	result := lint(t, strings.Replace(openapi.Spec(), "status: answered", "status: finished", 1))
	if result.Code == 0 || !strings.Contains(result.Stdout, "no-invalid-media-type-examples") {
		t.Errorf("redocly lint exited %d:\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
}

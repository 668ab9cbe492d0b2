//go:build compat

package compat

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

const module = "github.com/askhook/askhook"

// addedClientMethod is the one change that apidiff calls incompatible and we
// allow: each new route adds methods to the generated client's interfaces.
var addedClientMethod = regexp.MustCompile(`^- \./openapi\.(ClientInterface|ClientWithResponsesInterface)\.[A-Z]\w*: added$`)

// goAPIBreaks lists the incompatible changes between the public packages of two trees.
func goAPIBreaks(t *testing.T, released, current string) []string {
	export := func(tree string) string {
		file := filepath.Join(t.TempDir(), "api")
		runTool(t, tree, "apidiff", "-m", "-w", file, module)
		return file
	}
	report := runTool(t, current, "apidiff", "-m", "-incompatible", export(released), export(current))
	return slices.DeleteFunc(strings.Split(report, "\n"), func(line string) bool {
		return line == "" || addedClientMethod.MatchString(line)
	})
}

func TestGoAPI(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) { wantBreaks(t, goAPIBreaks(t, r.source, rig.Root())) })
}

func TestGoAPICheckCanFail(t *testing.T) {
	t.Parallel()
	tree := func(pkg, code string) string {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "go.mod"), "module "+module+"\ngo 1.26\n")
		writeFile(t, filepath.Join(dir, "openapi", "api.go"), "package openapi\n"+code)
		writeFile(t, filepath.Join(dir, pkg, "api.go"), "package "+pkg)
		return dir
	}
	released := tree("webhook", "type ClientInterface interface{ Ask() }; type Doer interface{ Do() }; func Connect() {}")
	grown := tree("webhook", "type ClientInterface interface{ Ask(); List() }; type Doer interface{ Do() }; func Connect() {}; func Dial() {}")
	broken := tree("renamed", "type ClientInterface interface{}; type Doer interface{ Do(); Undo() }")
	wantBreaks(t, goAPIBreaks(t, released, grown))
	wantBreaks(t, goAPIBreaks(t, released, broken), "ClientInterface.Ask: removed", "Doer.Undo: added", "Connect: removed", "webhook: removed")
}

//go:build compat

package compat

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// A release is a released commit, unpacked and built under bin/compat.
type release struct {
	name string
	// The paths of its tree and of its programs.
	source, askhook, tray string
}

// forEachRelease runs a check against every release, in parallel with the other checks.
func forEachRelease(t *testing.T, check func(*testing.T, release)) {
	t.Parallel()
	for _, r := range rig.Must(releases())(t) {
		t.Run(r.name, func(t *testing.T) { check(t, r) })
	}
}

var releaseLine = regexp.MustCompile(`^(\d+) +([0-9a-f]{40})$`)

var releases = sync.OnceValues(func() ([]release, error) {
	list, err := os.ReadFile("releases.txt")
	if err != nil {
		return nil, err
	}
	var all []release
	for line := range strings.Lines(string(list)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		fields := releaseLine.FindStringSubmatch(line)
		if fields == nil {
			return nil, fmt.Errorf("releases.txt: cannot read %q. Write the store's format, a space and the full commit id", line)
		}
		r, err := buildRelease(fields[1], fields[2])
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	if all == nil {
		return nil, errors.New("releases.txt names no release, so nothing would be checked")
	}
	return all, nil
})

func buildRelease(format, commit string) (release, error) {
	dir := filepath.Join(rig.Root(), "bin", "compat", commit[:12])
	r := release{
		name:   "format-" + format + "-" + commit[:7],
		source: filepath.Join(dir, "source"), askhook: filepath.Join(dir, "askhook"), tray: filepath.Join(dir, "askhook-tray"),
	}
	if _, err := os.Stat(r.source); err != nil {
		if err := unpack(rig.Root(), commit, r.source); err != nil {
			return r, err
		}
	}
	if _, err := run(r.source, "env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", r.askhook, "./cmd/askhook"); err != nil {
		return r, err
	}
	_, err := run(r.source, "go", "build", "-buildvcs=false", "-o", r.tray, "./cmd/askhook-tray")
	return r, err
}

// unpack writes a commit's tree to dir, which appears whole or not at all.
func unpack(repository, commit, dir string) error {
	partial := dir + ".partial"
	if err := os.MkdirAll(partial, 0o755); err != nil {
		return err
	}
	archive := partial + ".tar"
	defer os.Remove(archive)
	if _, err := run(repository, "git", "archive", "--output", archive, commit); err != nil {
		return fmt.Errorf("the release %s is not in this checkout's git history. In a shallow clone, run `git fetch --unshallow`.\n%w", commit, err)
	}
	if _, err := run(partial, "tar", "-xf", archive); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// testdata returns the release's one test file of this name that lies somewhere
// under a folder of that name. Releases differ in where they keep such folders.
func (r release) testdata(t testing.TB, folder, name string) string {
	t.Helper()
	var found []string
	rig.Check(t, fs.WalkDir(os.DirFS(r.source), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "/"+name) && strings.Contains(path, "/testdata/") && strings.Contains(path, "/"+folder+"/") {
			found = append(found, path)
		}
		return err
	}))
	if len(found) != 1 {
		t.Fatalf("%s should have one test file %s under a folder %s, and has %q", r.source, name, folder, found)
	}
	return readFile(t, filepath.Join(r.source, found[0]))
}

// newHome returns a scratch home whose commands run the given askhook.
func newHome(t testing.TB, askhook string) *rig.Home {
	home := rig.NewHome(t)
	home.Askhook = askhook
	return home
}

// run runs a development tool, and returns its standard output.
func run(dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, output, &stderr)
	}
	return string(output), nil
}

// runTool runs a tool of .tools/compat/go.mod in dir, and returns its standard output.
func runTool(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	program := rig.Must(run(filepath.Join(rig.Root(), ".tools", "compat"), "go", "tool", "-n", name))(t)
	return rig.Must(run(dir, strings.TrimSpace(program), args...))(t)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	return string(rig.Must(os.ReadFile(path))(t))
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestAMissingReleaseSaysHowToFetchIt(t *testing.T) {
	repository := t.TempDir()
	rig.Must(run(repository, "git", "init"))(t)
	err := unpack(repository, strings.Repeat("1", 40), filepath.Join(repository, "source"))
	wantIn(t, fmt.Sprint(err), "git fetch --unshallow")
}

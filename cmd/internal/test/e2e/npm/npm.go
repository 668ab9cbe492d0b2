// Package npm installs the packages in its package.json, for the tests that
// check askhook against other people's implementations.
package npm

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

//go:embed package.json
var manifest []byte

// Install returns a folder whose node_modules has the packages. It runs npm
// once for each version of package.json, outside the checkout, since some
// packages hold Go files that ./... would match.
func Install(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(rig.Must(os.UserCacheDir())(t), "askhook-e2e-npm")
	rig.Check(t, os.MkdirAll(dir, 0o700))
	lock := flock.New(filepath.Join(dir, "lock"))
	rig.Check(t, lock.Lock())
	defer lock.Close()

	dir = filepath.Join(dir, fmt.Sprintf("%.8x", sha256.Sum256(manifest)))
	installed := filepath.Join(dir, "installed")
	if _, err := os.Stat(installed); err == nil {
		return dir
	}
	rig.Check(t, os.MkdirAll(dir, 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o600))
	install := exec.CommandContext(t.Context(), "npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline")
	install.Dir = dir
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("npm install (it needs Node 20 and npm): %v\n%s", err, output)
	}
	rig.Check(t, os.WriteFile(installed, nil, 0o600))
	return dir
}

// Bin returns the path of a program that one of the packages provides.
func Bin(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Install(t), "node_modules", ".bin", name)
}

// Script returns a copy of a script, placed where it can import the packages.
func Script(t testing.TB, path string) string {
	t.Helper()
	dir := t.TempDir()
	rig.Check(t, os.Symlink(filepath.Join(Install(t), "node_modules"), filepath.Join(dir, "node_modules")))
	script := filepath.Join(dir, filepath.Base(path))
	rig.Check(t, os.WriteFile(script, rig.Must(os.ReadFile(path))(t), 0o600))
	return script
}

//go:build unix

package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestFileToolsStayInsideTheWorkspace(t *testing.T) {
	r := newRig(t, map[string]string{"real": "inside", ".askhook/token": "secret", ".git/config": ""})
	secret := filepath.Join(r.outside, "secret")
	r.check(os.WriteFile(secret, []byte("secret"), 0o600))
	for link, target := range map[string]string{
		"folder": r.outside, "file": secret, "dangling": filepath.Join(r.outside, "new"), "gone": filepath.Join(r.outside, "gone"),
		"token": ".askhook/token", "alias": filepath.Join(r.dir, "real"),
	} {
		r.check(os.Symlink(target, filepath.Join(r.dir, link)))
	}

	for _, path := range []string{secret, "../" + filepath.Base(r.outside) + "/secret", "folder/secret", "folder/a/b", "file", "dangling", "gone/a", "~/x", "token", ".askhook/config.yaml"} {
		for _, tool := range []string{"read_file", "write_file", "patch", "search"} {
			r.expect(tool, fmt.Sprintf(`{"path": %q, "content": "x", "old_string": "secret", "new_string": "x"}`, path), "Error: ")
		}
	}
	r.expect("search", `{"pattern": "secret"}`, "Nothing found")
	r.expect("write_file", `{"path": ".git/config", "content": "x"}`, "belongs to Git")
	entries, _ := os.ReadDir(r.outside)
	if content, _ := os.ReadFile(secret); len(entries) != 1 || string(content) != "secret" {
		t.Errorf("outside there is now %v, with %q", entries, content)
	}

	r.expect("write_file", `{"path": "alias", "content": "changed"}`, "Wrote")
	r.expectFile("real", "changed")
	r.expect("write_file", fmt.Sprintf(`{"path": %q, "content": "new"}`, filepath.Join(r.dir, "a/b/c")), "Wrote")
	r.expectFile("a/b/c", "new")
}

func TestACommandIsBoundedInTimeAndOutput(t *testing.T) {
	r := newRig(t, nil)
	if got := r.expect("terminal", `{"command": "seq 200000"}`, "1\n2\n3\n", "bytes left out", "200000\n[exit code 0]"); len(got) > maxOutput {
		t.Errorf("the result has %d bytes", len(got))
	}
	r.expect("terminal", `{"command": "sleep 3600", "timeout_seconds": 1}`, "ended after 1s")
}

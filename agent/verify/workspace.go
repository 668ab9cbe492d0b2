package verify

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/internal/files"
)

var projectFiles = []string{
	"go.mod", "Cargo.toml", "package.json", "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt",
	"Makefile", "CMakeLists.txt", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs",
}

// workspaceOf returns the nearest folder at or above dir that has .git, else
// the nearest with a project file, else "". Links are resolved, so that a
// workspace has one name however it was reached.
func workspaceOf(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	dir = files.RealPath(filepath.Clean(dir))
	if root := nearestWith(dir, ".git"); root != "" {
		return root
	}
	return nearestWith(dir, projectFiles...)
}

func nearestWith(dir string, names ...string) string {
	for !has(dir, names...) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

func has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// isProse reports whether a file is one that no check could say anything about.
func isProse(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".md", ".markdown", ".mdx", ".rst", ".text", ".adoc", ".asciidoc", ".org":
		return true
	case ".txt":
		return name != "cmakelists.txt" && !strings.HasPrefix(name, "requirements") && !strings.HasPrefix(name, "constraints")
	}
	return slices.Contains([]string{"readme", "license", "licence", "notice", "authors", "contributors", "changelog", "codeowners"}, name)
}

// checksIn returns the checks that the project files in dir suggest.
func checksIn(dir string) []string {
	var checks []string
	suggest := func(command string, names ...string) {
		if has(dir, names...) {
			checks = append(checks, command)
		}
	}
	wrapped := func(tool, wrapper string) string {
		if has(dir, wrapper) {
			return "./" + wrapper
		}
		return tool
	}
	suggest("go test ./...", "go.mod")
	suggest("cargo test", "Cargo.toml")
	suggest(pythonRunner(dir)+"pytest", "pyproject.toml", "pytest.ini", "setup.py", "setup.cfg", "conftest.py", "requirements.txt")
	suggest(wrapped("mvn", "mvnw")+" test", "pom.xml")
	suggest(wrapped("gradle", "gradlew")+" test", "build.gradle", "build.gradle.kts")

	var manifest struct{ Scripts map[string]string }
	read := func(name string) []byte {
		content, _ := files.Head(filepath.Join(dir, name), 1<<20) // Most projects lack it.
		return content
	}
	_ = json.Unmarshal(read("package.json"), &manifest) // A broken one suggests no checks.
	makefile := "\n" + string(read("Makefile"))
	for _, target := range []string{"test", "check", "lint", "typecheck", "build"} {
		if script := manifest.Scripts[target]; script != "" && !strings.Contains(script, "no test specified") {
			checks = append(checks, packageManager(dir)+" run "+target)
		}
		if strings.Contains(makefile, "\n"+target+":") {
			checks = append(checks, "make "+target)
		}
	}
	return checks
}

func pythonRunner(dir string) string {
	switch {
	case has(dir, "uv.lock"):
		return "uv run "
	case has(dir, "poetry.lock"):
		return "poetry run "
	}
	return ""
}

func packageManager(dir string) string {
	switch {
	case has(dir, "pnpm-lock.yaml"):
		return "pnpm"
	case has(dir, "yarn.lock"):
		return "yarn"
	case has(dir, "bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

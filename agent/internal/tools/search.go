package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/internal/model"
)

const (
	maxMatches   = 200
	maxMatchLine = 200
)

// skippedFolders are searched only when the path names them.
var skippedFolders = []string{".git", ".hg", ".svn", "node_modules", "vendor", "target", ".venv", "venv", "__pycache__", ".cache"}

type query struct {
	Pattern, Path, Glob string
}

func searchTool(env Env) tool {
	return tool{
		Spec: model.Spec{
			Name:        "search",
			Description: "Find the lines of the workspace's files that match a pattern. With no pattern, list the files.",
			Schema: []byte(`{"type": "object", "properties": {
				"pattern": {"type": "string", "description": "A regular expression (RE2). Start it with (?i) to ignore case."},
				"path": {"type": "string", "description": "A folder or file to search; by default the whole workspace."},
				"glob": {"type": "string", "description": "Only files whose name matches, such as *.go."}}}`),
		},
		readOnly: true,
		run:      typed(env.Workspace.search),
	}
}

func (w Workspace) search(ctx context.Context, q query) (string, error) {
	pattern, err := regexp.Compile(q.Pattern)
	if err != nil {
		return "", fmt.Errorf("%w. Escape special characters with a backslash", err)
	}
	glob := strings.TrimPrefix(cmp.Or(q.Glob, "*"), "**/")
	if _, err := path.Match(glob, ""); err != nil || strings.Contains(glob, "/") {
		return "", fmt.Errorf("glob %q must match a file's name, as *.go does. Give the folder as path", q.Glob)
	}
	start, err := w.locate(cmp.Or(q.Path, "."))
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()

	var found []string
	start = filepath.ToSlash(start)
	err = fs.WalkDir(root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == start:
			return err
		case len(found) > maxMatches:
			return fs.SkipAll
		case entry.IsDir() && name != start && (w.isPrivate(name) || slices.Contains(skippedFolders, entry.Name())):
			return fs.SkipDir
		}
		if wanted, _ := path.Match(glob, entry.Name()); wanted && entry.Type().IsRegular() {
			if q.Pattern == "" {
				found = append(found, name)
			} else {
				found = append(found, matchesIn(root, name, pattern)...)
			}
		}
		return ctx.Err()
	})
	if len(found) > maxMatches {
		found = append(found[:maxMatches], "(There is more. Narrow the search.)")
	}
	return cmp.Or(strings.Join(found, "\n"), "Nothing found."), err
}

func matchesIn(root *os.Root, name string, pattern *regexp.Regexp) []string {
	content, _ := readText(root, name) // a binary or unreadable file has no matches
	var matches []string
	number := 0
	for line := range strings.Lines(content) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if len(matches) <= maxMatches && pattern.MatchString(line) {
			matches = append(matches, fmt.Sprintf("%s:%d: %s", name, number, clip(line, maxMatchLine)))
		}
	}
	return matches
}

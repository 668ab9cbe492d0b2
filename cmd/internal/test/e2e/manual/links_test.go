// Package manual_test checks the README and the pages under docs/.
package manual_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`(?:\]\(|(?:src|href)=")([^)"\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	checkout := os.DirFS("../../../../..")
	pages := []string{"README.md"}
	err := fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, target := range brokenLinks(t, checkout, page) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"b.md": {Data: []byte("# A `pre_verify` gate, twice\n# A `pre_verify` gate, twice\n```sh\n# Comment\n```\n")},
		"docs/a.md": {Data: []byte("# Top\n[ok](#top) [ok](../b.md#a-pre_verify-gate-twice-1) [ok](https://example.com) `[code](x)`\n" +
			`[no](b.md) [no](#bottom) [no](../b.md#comment) <img src="gone.png">`)},
	}
	want := []string{"b.md", "#bottom", "../b.md#comment", "gone.png"}
	if got := brokenLinks(t, files, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("broken links = %q, want %q", got, want)
	}
}

// brokenLinks returns a page's relative links whose file or heading is missing.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, files, page), ""), -1) {
		target := match[1]
		if strings.Contains(target, ":") {
			continue
		}
		file, anchor, _ := strings.Cut(target, "#")
		if file == "" {
			file = path.Base(page)
		}
		file = path.Join(path.Dir(page), file)
		if _, err := fs.Stat(files, file); err != nil || (anchor != "" && !slices.Contains(anchors(prose(t, files, file)), anchor)) {
			broken = append(broken, target)
		}
	}
	return broken
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, files fs.FS, page string) string {
	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors names each heading as GitHub does.
func anchors(text string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

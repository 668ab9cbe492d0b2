package edit

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var fuzzSeeds = []string{
	"",
	"{\n  \"hooks\": {\n    \"stop\": [\n      {\"command\": \"a\"} // mine\n    ]\n  },\n  \"servers\": {\"docs\": {\"command\": \"npx\"}}\n}\n",
	`{"hooks":{"stop":[1,2]},/* c */"servers":null}`,
	"model = 'x' # mine\n\n[servers.docs]\ncommand = \"npx\"\nargs = [\n  'a',\n]\n\n[[hooks.stop]]\ncommand = '''\nb'''\n",
	"servers.docs.command = 'npx'\r\n[other]\r\nday = 2020-01-01",
	"# mine\nhooks:\n  stop:\n  - command: |\n      a\n  - {command: 'b'} # c\nservers:\n  docs: &d\n    command: npx\nother: *d\n",
	"---\nhooks: {stop: [a, \"b\"]}\r\nservers: {docs: {command: é}}\r\n...\n",
	"hooks:\r  stop:\r    - command: echo hello\rservers:\r  docs:\r    command: npx\r",
	"{\"hooks\":{\n\"start\":[1] }/* c *//* d */}",
	"hooks:\n  stop: []\nservers:",
}

// FuzzEdit makes the edits that setup makes, on any text, as each format.
func FuzzEdit(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(checkEdits)
}

func checkEdits(t *testing.T, text string) {
	for _, name := range []string{"a.json", "a.toml", "a.yaml"} {
		original, err := Parse(name, text)
		if err != nil {
			continue
		}
		const entry = `{"command": "/a b/askhook", "args": ["mcp"]}`
		list := at("hooks.stop")
		item := list.To(strconv.Itoa(len(original.Children(list))))
		checkEdit(t, name, text, item, entry, add("hooks.stop", entry))
		checkEdit(t, name, text, at("servers.askhook"), entry, set("servers.askhook", entry))
		checkEdit(t, name, text, at("servers.docs.command"), `"new"`, set("servers.docs.command", `"new"`))
		for _, path := range slices.Concat(original.Children(nil), original.Children(list), original.Children(at("servers"))) {
			if doc := mustParse(t, name, text); doc.Delete(path, keepAll) == nil {
				mustParse(t, name, doc.Text())
			}
		}
	}
}

// checkEdit checks a change that should put value at path, and then its removal.
func checkEdit(t *testing.T, name, text string, path Path, value string, edit change) {
	t.Helper()
	original, doc := mustParse(t, name, text), mustParse(t, name, text)
	if err := edit(doc); err != nil {
		if doc.Text() != text {
			t.Fatalf("%s: a refused edit turned %q into %q", name, text, doc.Text())
		}
		return
	}
	edited := mustParse(t, name, doc.Text())
	if !reflect.DeepEqual(edited.Get(path), fromJSON(value)) {
		t.Fatalf("%s: %q does not hold %s at %s", name, doc.Text(), value, path)
	}
	checkOtherValues(t, original, edited, nil, path)
	if original.Has(path) {
		return
	}
	if err := edited.Delete(path, original.Has); err != nil {
		if !isOpenEnded(original, path) {
			t.Fatalf("%s: cannot remove %s again from %q: %v", name, path, doc.Text(), err)
		}
		return
	}
	checkOtherValues(t, original, mustParse(t, name, edited.Text()), nil, path)
	if edited.Text() != text && !isOpenEnded(original, path) {
		t.Fatalf("%s: adding and removing %s gave\n%q, then\n%q, want\n%q", name, path, doc.Text(), edited.Text(), text)
	}
}

// isOpenEnded reports whether path leads into a null or an empty container. An
// edit replaces those, so nothing is left to tell how they were spelt.
func isOpenEnded(doc *Document, path Path) bool {
	for !doc.Has(path) {
		path = path.parent()
	}
	return len(doc.Children(path)) == 0
}

// checkOtherValues compares everything under from that is not on the way to edited.
func checkOtherValues(t *testing.T, before, after *Document, from, edited Path) {
	t.Helper()
	if len(from) == len(edited) {
		return
	}
	for _, path := range slices.Concat(before.Children(from), after.Children(from)) {
		if path.last() != edited[len(from)] && (before.Has(path) != after.Has(path) || !reflect.DeepEqual(before.Get(path), after.Get(path))) {
			t.Fatalf("editing %s changed %s:\n%s", edited, path, strings.Join([]string{before.Text(), after.Text()}, "\nbecame\n"))
		}
	}
	checkOtherValues(t, before, after, edited[:len(from)+1], edited)
}

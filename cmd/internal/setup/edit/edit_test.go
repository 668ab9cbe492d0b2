package edit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func keepAll(Path) bool  { return true }
func keepNone(Path) bool { return false }

func at(path string) Path { return strings.Split(path, ".") }

type change func(*Document) error

func set(path, value string) change {
	return func(d *Document) error { return d.Set(at(path), value) }
}

func add(path, value string) change {
	return func(d *Document) error { return d.Append(at(path), value) }
}

func remove(path string, keep func(Path) bool) change {
	return func(d *Document) error { return d.Delete(at(path), keep) }
}

func mustParse(t *testing.T, name, text string) *Document {
	t.Helper()
	doc, err := Parse(name, text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return doc
}

func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	for _, c := range []struct {
		name, before string
		change       change
		after        string
	}{
		{"empty.json", "", set("a.b", "1"), "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"},
		{"compact.json", `{"a":1}`, set("b", "2"), `{"a":1,"b":2}`},
		{"tabs.json", "{\r\n\t\"a\": 1 // one\r\n}", set("b", "[2]"), "{\r\n\t\"a\": 1, // one\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}"},
		{"null.json", `{"a":null}`, add("a", "1"), `{"a":[1]}`},
		{"twice.json", `{"a":1,"a":2}`, set("a", "3"), `{"a":1,"a":3}`},
		{"numbers.json", `{"a":1.10,"b":12345678901234567890123}`, set("c", "1"), `{"a":1.10,"b":12345678901234567890123,"c":1}`},
		{"middle.json", "{\"a\": [\n  1,\n  2,\n  3\n]}", remove("a.1", keepAll), "{\"a\": [\n  1,\n  3\n]}"},
		{"emptied.json", `{"a":{"b":[1]},"c":2}`, remove("a.b.0", keepNone), `{"c":2}`},
		{"kept.json", `{"a":{"b":[1]}}`, remove("a.b.0", keepAll), `{"a":{"b":[]}}`},

		{"empty.toml", "", set("a.b", `{"c": "d"}`), "[a.b]\nc = \"d\"\n"},
		{"tables.toml", "[x]\r\ny = 1\r\n", set("a", `{"b": [1], "c": {"d": 2}}`), "[x]\r\ny = 1\r\n\r\n[a]\r\nb = [1]\r\n\r\n[a.c]\r\nd = 2\r\n"},
		{"comment.toml", "[a]\nb  =  'x' # mine\n", set("a.b", `"y"`), "[a]\nb  =  \"y\" # mine\n"},
		{"subtables.toml", "[a]\nb = 1\n\n[x]\ny = 1\n\n[a.c]\nd = 2\n", remove("a", keepAll), "\n[x]\ny = 1\n"},

		{"empty.yaml", "# mine\n", add("a.b", `{"c": "d"}`), "# mine\na:\n  b:\n    - c: d\n"},
		{"indent.yaml", "a:\n    b: 1\n# end\n", set("a.c", `{"d": 2}`), "a:\n    b: 1\n    c:\n        d: 2\n# end\n"},
		{"dashes.yaml", "a:\n- 1\nb: 2\n", add("a", "3"), "a:\n- 1\n- 3\nb: 2\n"},
		{"flow.yaml", "a: [1, 'x]'] # mine\n", add("a", "2"), "a: [1, 'x]', 2] # mine\n"},
		{"null.yaml", "a: ~ # mine\nb: 1\n", set("a.c", "2"), "a: # mine\n  c: 2\nb: 1\n"},
		{"anchor.yaml", "a: &x\n  b: 1\n", set("a.c", "2"), "a: &x\n  b: 1\n  c: 2\n"},
		{"marker.yaml", "---\na: 1\n...\n", set("b", "2"), "---\na: 1\nb: 2\n...\n"},
		{"aligned.yaml", "é:   old # mine\n", set("é", "2"), "é:   2 # mine\n"},
		{"next line.yaml", "a: # mine\n  old # too\n", set("a", "2"), "a: # mine\n  2 # too\n"},
		{"folded.yaml", "a: one\n  two\nb: 1\n", set("a", "2"), "a: 2\nb: 1\n"},
		{"crlf.yaml", "a: # mine\r\n  b: 1\r\n", set("a.c", "2"), "a: # mine\r\n  b: 1\r\n  c: 2\r\n"},
		{"cr.yaml", "a:\r  b:\r    - 1\rc: 2\r", add("a.b", "3"), "a:\r  b:\r    - 1\r    - 3\rc: 2\r"},
		{"kept.yaml", "a:\n  - 1\nb: 2\n", remove("a.0", keepAll), "a: []\nb: 2\n"},
	} {
		doc := mustParse(t, c.name, c.before)
		if err := c.change(doc); err != nil || doc.Text() != c.after {
			t.Errorf("%s: got %q, %v; want %q", c.name, doc.Text(), err, c.after)
		}
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	const unsafe = "cannot change safely"
	for _, c := range []struct {
		name, text string
		change     change
		want       string
	}{
		{"list.json", `{"a": []}`, set("a.b", "1"), "a should hold settings by name, but is a list"},
		{"text.json", `{"a": "b"}`, add("a", "1"), "a should be a list, but is a single value"},
		{"missing.json", `{"a": [1]}`, remove("a.3", keepAll), "a.3 is not there"},
		{"inline.toml", "a = {b = 1}\n", set("a.c", `{"d": 1}`), unsafe},
		{"shared.yaml", "a: &x [1]\nb: *x\n", add("a", "2"), unsafe},
		{"alias.yaml", "a: &x [1]\nb: *x\n", add("b", "2"), unsafe},
	} {
		doc := mustParse(t, c.name, c.text)
		if err := c.change(doc); err == nil || !strings.Contains(err.Error(), c.want) || doc.Text() != c.text {
			t.Errorf("%s: got %q, %v; want an error with %q", c.name, doc.Text(), err, c.want)
		}
	}
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "{\n\"a\": 1,\n}", "line 2: a comma follows"},
		{"a.json", "{\n\"a\" 1}", "line 2"},
		{"a.json", "[]", "line 1: expected settings by name, found a list"},
		{"a.toml", "a = 1\nb =\n", "line 2"},
		{"a.yaml", "a: 1\na: 2\n", "line 2"},
		{"a.yaml", "a: 1\nb: 2\rc: 3\n", "line 2: it ends in a carriage return alone"},
	} {
		if _, err := Parse(c.name, c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAFileKeepsItsEncodingAndYieldsToAnotherWriter(t *testing.T) {
	for _, form := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		path := filepath.Join(t.TempDir(), "a.yaml")
		before, _ := form.NewEncoder().String("a: é\n")
		want, _ := form.NewEncoder().String("a: ü\n")
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := Read(path)
		if err != nil || file.Text != "a: é\n" {
			t.Fatalf("%v: read %+v, %v", form, file, err)
		}
		if err := file.Write("a: ü\n"); err != nil {
			t.Fatal(err)
		}
		if file.Write("a: stale\n") == nil || file.Delete() == nil {
			t.Errorf("%v: replaced a file that changed after it was read", form)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%v: the file holds %q, want %q", form, got, want)
		}
	}
}

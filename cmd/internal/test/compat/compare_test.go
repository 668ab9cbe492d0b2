//go:build compat

package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
)

// jsonBreaks lists what a JSON value has lost or changed. An object may gain
// fields, and a list may gain items that have an id.
func jsonBreaks(path string, released, current any) (breaks []string) {
	switch released := released.(type) {
	case map[string]any:
		fields, _ := current.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(released)) {
			if value, ok := fields[name]; ok {
				breaks = append(breaks, jsonBreaks(path+"."+name, released[name], value)...)
			} else {
				breaks = append(breaks, path+"."+name+" is gone")
			}
		}
	case []any:
		items, isList := current.([]any)
		items = slices.DeleteFunc(slices.Clone(items), func(item any) bool {
			return idOf(item) != "" && !slices.ContainsFunc(released, func(old any) bool { return idOf(old) == idOf(item) })
		})
		if !isList || len(items) != len(released) {
			return []string{fmt.Sprintf("%s had %d items, and is %v", path, len(released), current)}
		}
		for i := range released {
			breaks = append(breaks, jsonBreaks(fmt.Sprintf("%s[%d]", path, i), released[i], items[i])...)
		}
	default:
		if released != current {
			return []string{fmt.Sprintf("%s was %#v, and is %#v", path, released, current)}
		}
	}
	return breaks
}

func idOf(item any) string {
	fields, _ := item.(map[string]any)
	id, _ := fields["id"].(string)
	return id
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func encode(t testing.TB, value any) string {
	t.Helper()
	return string(rig.Must(json.Marshal(value))(t))
}

// wantBreaks fails unless each text is in some break. With no text, it fails on any break.
func wantBreaks(t testing.TB, breaks []string, texts ...string) {
	t.Helper()
	if len(texts) == 0 && len(breaks) > 0 {
		t.Errorf("this checkout breaks what was released:\n%s", strings.Join(breaks, "\n"))
	}
	wantIn(t, strings.Join(breaks, "\n"), texts...)
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestJSONMayGainButNotLose(t *testing.T) {
	const released = `{"a": null, "b": [1], "c": [{"id": "x"}, {"id": "y"}]}`
	for current, want := range map[string][]string{
		`{"a": null, "b": [1], "c": [{"id": "w"}, {"id": "x", "n": 1}, {"id": "y"}], "d": 1}`: nil,
		`{"b": [2], "c": [{"id": "x"}, {"id": "z"}]}`:                                         {".a is gone", ".b[0] was 1", ".c had 2 items"},
		`{"a": {}, "b": [1, 1], "c": [{"id": "y"}, {"id": "x"}]}`:                             {".a was", ".b had 1 items", ".c[0].id was"},
	} {
		wantBreaks(t, jsonBreaks("", decode[any](t, released), decode[any](t, current)), want...)
	}
}

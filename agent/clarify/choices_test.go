package clarify

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/askhook/askhook/openapi"
)

var lists = map[string][]string{
	`[" a ", "", "b", "b", {"label": "c"}, 4, "e"]`:                                                                                   {"a", "b", "c", "4"},
	`[null, true, 1.50, 12345678901234567890, ["x"]]`:                                                                                 {"true", "1.50", "12345678901234567890", "x"},
	`[{"title": "t", "text": "x"}, {"label": " ", "description": "d"}, {"title": 7}, {"name": "n"}, {"label": {}}]`:                   {"x", "d", "7", "n"},
	`[{"value": "Europe"}, {"name": "Asia", "value": "as"}, {"Label": "Africa", "id": 3}, {"value": "am", "description": "America"}]`: {"Europe", "Asia", "Africa", "America"},
	`[{"option": "a"}, {"label": {"en": "b"}}, {"id": 1, "answer": "c"}, ["d", "e"]]`:                                                 {"a", "b", `{"id":1,"answer":"c"}`, `["d","e"]`},
	`[[], {"label": " ", "description": null}, {"label": {}}]`:                                                                        nil,
	`[" ", null, {}]`: nil,
	`null`:            nil,
	``:                nil,
}

func TestChoices(t *testing.T) {
	for list, want := range lists {
		got, descriptions, err := Choices([]byte(list))
		if err != nil || !slices.Equal(got, want) || (got == nil) != (want == nil) || len(descriptions) != len(want) {
			t.Errorf("Choices(%s) = %q, %q, %v, want %q", list, got, descriptions, err, want)
		}
	}
	for _, other := range []string{`"a, b"`, `{"label": "a"}`, `4`, `false`, `["a"`} {
		if _, _, err := Choices([]byte(other)); err == nil {
			t.Errorf("Choices(%s) gave no error", other)
		}
	}
}

func FuzzChoices(f *testing.F) {
	for list := range lists {
		f.Add([]byte(list))
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		labels, descriptions, _ := Choices(list)
		if len(labels) > 4 || len(descriptions) != len(labels) {
			t.Fatalf("got %q and %q", labels, descriptions)
		}
		for i, label := range labels {
			if label == "" || label != strings.TrimSpace(label) || slices.Index(labels, label) != i {
				t.Fatalf("label %d of %q is blank, untrimmed or a repeat", i, labels)
			}
		}
		// The service normalises again what an asker sends, and must see the same.
		again, described, err := Choices(encodeChoices(labels, descriptions))
		if err != nil || !slices.Equal(again, labels) || !slices.Equal(described, descriptions) {
			t.Fatalf("%q and %q became %q and %q, %v", labels, descriptions, again, described, err)
		}
	})
}

func TestParseAnswer(t *testing.T) {
	single := openapi.Question{Choices: []string{"2", "Red wine", "1"}}
	multi := openapi.Question{Choices: []string{"eu", "Red wine", "us"}, MultiSelect: true}
	approval := openapi.Question{Kind: openapi.KindApproval}
	for _, c := range []struct {
		question    openapi.Question
		typed, want string
	}{
		{single, "2\r\n", `["2"] ""`},
		{single, "3", `["1"] ""`},
		{single, "red WINE", `["Red wine"] ""`},
		{single, "9", `[] "9"`},
		{single, "1,2", `[] "1,2"`},
		{single, " ", "error"},
		{multi, "3 1, 1", `["eu" "us"] ""`},
		{multi, "us, red wine", `["Red wine" "us"] ""`},
		{multi, "eu, if cheap", `[] "eu, if cheap"`},
		{approval, "Y", `["Allow"] ""`},
		{approval, "no, too risky", `["Deny"] "too risky"`},
		{approval, "yes but later", "error"},
		{approval, "", "error"},
	} {
		answer, err := ParseAnswer(c.question, c.typed)
		got := fmt.Sprintf("%q %q", answer.Choices, answer.Text)
		if err != nil {
			got = "error"
		}
		if got != c.want {
			t.Errorf("ParseAnswer(%q) = %s, want %s", c.typed, got, c.want)
		}
	}
}

func TestFormatShowsAllOfADetailAndHidesNothing(t *testing.T) {
	got := Format(openapi.Question{Kind: openapi.KindApproval, Question: "Run?", Detail: "ls\x1b[2K\rrm x\n\u202Eecho"})
	if want := "Run?\n  │ ls\\u001B[2K\\u000Drm x\n  │ \\u202Eecho\nType y to allow it, or n to deny it.\n"; got != want {
		t.Errorf("Format = %q, want %q", got, want)
	}
}

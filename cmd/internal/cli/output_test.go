package cli

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

func TestATableAlignsWideTextAndKeepsARowOnOneLine(t *testing.T) {
	rows := newTable("NAME", "STATE")
	rows.add("한국어", "ok")
	rows.add("a\nb\x07", "")
	var got strings.Builder
	const want = "NAME       STATE\n한국어     ok\na b\\u0007  -\n"
	if err := rows.print(&got); err != nil || got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestJSONIsSafeOnATerminalAndMeansTheSame(t *testing.T) {
	const text = "<a>\x7f\u009b\u202e\U000E0041 😀"
	encoded, err := encodeJSON(text, "")
	var decoded string
	if err != nil || encoded != `"<a>\u007f\u009b\u202e\udb40\udc41 😀"`+"\n" || json.Unmarshal([]byte(encoded), &decoded) != nil || decoded != text {
		t.Errorf("encoded as %s, %v", encoded, err)
	}
}

func TestCollectFollowsShortPagesUpToItsLimit(t *testing.T) {
	const stored = 7
	page := func(size int, cursor string) (items []int, next *string, _ error) {
		at, _ := strconv.Atoi(cursor)
		for ; at < stored && len(items) < min(size, 3); at++ {
			items = append(items, at)
		}
		if at < stored {
			next = new(strconv.Itoa(at))
		}
		return items, next, nil
	}
	for limit, want := range map[int]int{0: stored, 2: 2, 5: 5, 50: stored} {
		if got, err := collect(limit, page); err != nil || len(got) != want || got[want-1] != want-1 {
			t.Errorf("limit %d: got %v, %v", limit, got, err)
		}
	}
}

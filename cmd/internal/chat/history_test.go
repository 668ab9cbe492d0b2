package chat

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestHistoryOutlastsAChatWithoutBlanksOrRepeats(t *testing.T) {
	file := filepath.Join(t.TempDir(), "history")
	first := loadHistory(file)
	for _, line := range []string{"a", "a", " ", "b", "a"} {
		first.Add(line)
	}
	if got := loadHistory(file).lines; !slices.Equal(got, []string{"a", "b", "a"}) {
		t.Errorf("the next chat has %q", got)
	}
}

package chat

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestCtrlCDropsTheLineUnlessItWasPasted(t *testing.T) {
	const pasted = "a" + pasteStart + "b\x03" + pasteEnd
	keys := &editorKeys{ctx: t.Context(), keyboard: &keyboard{source: strings.NewReader(pasted + "\x03next")}}
	if got, err := io.ReadAll(keys); string(got) != pasted || !errors.Is(err, errLineDropped) {
		t.Errorf("read %q, %v", got, err)
	}
	if got, err := io.ReadAll(keys); string(got) != "next" || err != nil {
		t.Errorf("then read %q, %v", got, err)
	}
}

func TestWhatWasTypedAheadOfATurnStaysForTheEditor(t *testing.T) {
	k := &keyboard{unread: []byte("ahead\n")}
	lines := k.takeLines([]byte("one\r\ntwo\nhalf"), true)
	if !slices.Equal(lines, []string{"one", "two"}) || string(k.unread) != "ahead\nhalf" {
		t.Errorf("the turn got %q, and %q is left", lines, k.unread)
	}
}

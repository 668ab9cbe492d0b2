package tray

import "testing"

func TestMnemonicsAreDoubled(t *testing.T) {
	for system, want := range map[string]string{"linux": "a__b&c", "windows": "a_b&&c", "darwin": "a_b&c"} {
		if got := escapeMnemonic("a_b&c", system); got != want {
			t.Errorf("on %s the label is %q, want %q", system, got, want)
		}
	}
}

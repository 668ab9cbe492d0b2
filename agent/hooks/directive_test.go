package hooks

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

var directives = map[string]string{
	`{"action": "continue", "message": " Add a test. "}`:            "Add a test.",
	`{"decision": "BLOCK", "reason": "Add a test."}`:                "Add a test.",
	"\uFEFF" + `{"action": " Continue", "message": "Go."}` + "\r\n": "Go.",
	`{"action": "continue", "message": "Go.", "reason": 7}`:         "Go.",
	`{"action": "allow", "decision": "block", "reason": "No."}`:     "",
	`{"action": "continue", "message": " \n"}`:                      "",
	`{"action": "continue", "message": ["Go."]}`:                    "",
	`{"action": "continue", "message": "Go."} {}`:                   "",
	`[{"action": "continue", "message": "Go."}]`:                    "",
	`{"message": "Go."}`:                                            "",
	`null`:                                                          "",
	``:                                                              "",
}

func TestParseDirective(t *testing.T) {
	for reply, want := range directives {
		if got := ParseDirective([]byte(reply)).Message; got != want {
			t.Errorf("ParseDirective(%s) = %q, want %q", reply, got, want)
		}
	}
}

func FuzzParseDirective(f *testing.F) {
	for reply := range directives {
		f.Add([]byte(reply))
	}
	f.Fuzz(func(t *testing.T, reply []byte) {
		got := ParseDirective(reply)
		if got.Message == "" {
			return
		}
		if got.Message != strings.TrimSpace(got.Message) || !json.Valid([]byte(strings.TrimSpace(strings.TrimPrefix(string(reply), "\uFEFF")))) {
			t.Fatalf("%q gave the directive %q", reply, got.Message)
		}
		if again := ParseDirective(encode(map[string]string{"decision": "block", "reason": got.Message})); again != got {
			t.Fatalf("the other shape gives %q, want %q", again.Message, got.Message)
		}
	})
}

func TestSplitWords(t *testing.T) {
	for _, c := range []struct {
		command, goos string
		want          []string
	}{
		{`~/bin/check  --in ~ a~ ~bob`, "linux", []string{"/home/me/bin/check", "--in", "/home/me", "a~", "~bob"}},
		{`"~/my hooks/a" 'it''s' "" a\ b`, "linux", []string{"/home/me/my hooks/a", "its", "", "a b"}},
		{`echo $HOME | tee * ; "a\"b\n" 'c\'`, "linux", []string{"echo", "$HOME", "|", "tee", "*", ";", `a"b\n`, `c\`}},
		{`"C:\Program Files\x.exe" C:\dir\ ~\a`, "windows", []string{`C:\Program Files\x.exe`, `C:\dir\`, `/home/me\a`}},
		{`echo "open`, "linux", nil},
		{" \t", "linux", nil},
	} {
		got, err := splitWords(c.command, "/home/me", c.goos)
		if !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("splitWords(%s) = %q, %v, want %q", c.command, got, err, c.want)
		}
	}
}

func TestEnvFallsBackToHermes(t *testing.T) {
	t.Setenv("HERMES_PLATFORM", "discord")
	for want, ours := range map[string]string{"discord": "", "tui": " tui "} {
		t.Setenv("ASKHOOK_PLATFORM", ours)
		if got := Env("PLATFORM"); got != want {
			t.Errorf("with ASKHOOK_PLATFORM=%q, Env = %q, want %q", ours, got, want)
		}
	}
}

func TestParseBool(t *testing.T) {
	for text, want := range map[string][2]bool{"\tON  ": {true, true}, "Yes": {true, true}, "1": {true, true}, "0": {false, true}, "oFF\n": {false, true}, "auto": {}, "": {}} {
		if value, ok := ParseBool(text); [2]bool{value, ok} != want {
			t.Errorf("ParseBool(%q) = %v, %v, want %v", text, value, ok, want)
		}
	}
}

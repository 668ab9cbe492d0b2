package dialog

import (
	"slices"
	"testing"
)

func TestTextIsPassedAsData(t *testing.T) {
	const text = `--x" & $(y) C:\new a_b`
	request, noEnv := Request{Title: text, Text: text, Draft: text}, func(string) string { return "" }

	args, _ := command(request, "darwin", noEnv)
	if want := []string{"osascript", "-e", appleScript, "--", text, text, text}; !slices.Equal(args, want) {
		t.Errorf("on macOS the command is %q", args)
	}
	args, env := command(request, "windows", noEnv)
	if plain, _ := command(Request{}, "windows", noEnv); !slices.Equal(args, plain) || !slices.Contains(env, `ASKHOOK_DIALOG_TEXT=--x" && $(y) C:\new a_b`) {
		t.Errorf("on Windows the command is %q with %q", args, env)
	}
	args, _ = command(request, "linux", noEnv)
	if !slices.Contains(args, `--text=--x" & $(y) C:\\new a__b`) || !slices.Contains(args, "--entry-text="+text) {
		t.Errorf("on Linux the command is %q", args)
	}
}

func TestZenityGetsAUTF8LocaleOnlyIfItHasNone(t *testing.T) {
	for _, test := range []struct {
		env  map[string]string
		want int
	}{
		{nil, 1},
		{map[string]string{"LC_ALL": "C", "LANG": "ko_KR.UTF-8"}, 1},
		{map[string]string{"LANG": "ko_KR.utf8"}, 0},
	} {
		if _, added := command(Request{}, "linux", func(name string) string { return test.env[name] }); len(added) != test.want {
			t.Errorf("with %v it is given %q", test.env, added)
		}
	}
}

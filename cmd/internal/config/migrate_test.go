package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/askhook/askhook/cmd/internal/home"
)

func TestMigrationEditsOnlyTwoValues(t *testing.T) {
	const old, current = "_config_version: 30\n", "_config_version: 31\n"
	for name, c := range map[string]struct {
		before, after string
		mode          VerifyMode
	}{
		"auto": {
			"# mine\n_config_version: 30  # old\n\nagent:\n    # why\n    verify_on_stop:   auto # auto!\n",
			"# mine\n_config_version: 31  # old\n\nagent:\n    # why\n    verify_on_stop:   false # auto!\n", VerifyOff,
		},
		"explicit true":  {old + "agent:\n  verify_on_stop: true # keep\n", current + "agent:\n  verify_on_stop: true # keep\n", VerifyOn},
		"explicit Yes":   {old + "agent: {verify_on_stop: Yes}\n", current + "agent: {verify_on_stop: Yes}\n", VerifyOn},
		"quoted":         {"\"_config_version\": '7'\nagent: {'verify_on_stop': \" AUTO \"}\n", "\"_config_version\": 31\nagent: {'verify_on_stop': false}\n", VerifyOff},
		"no value":       {old + "agent:\n  verify_on_stop: # later\n", current + "agent:\n  verify_on_stop: false # later\n", VerifyOff},
		"next line":      {old + "agent:\n  verify_on_stop:\n    auto\n", current + "agent:\n  verify_on_stop:\n    false\n", VerifyOff},
		"no key":         {old + "agent: # a\n   # b\n   verify_guidance: no\n", current + "agent: # a\n   # b\n   verify_guidance: no\n   verify_on_stop: false\n", VerifyOff},
		"no key, braces": {old + "agent: {verify_guidance: no}\n", current + "agent: {verify_guidance: no, \"verify_on_stop\": false}\n", VerifyOff},
		"empty braces":   {old + "agent: {}\n", current + "agent:\n  verify_on_stop: false\n", VerifyOff},
		"empty section":  {old + "agent:\nretention: 1d\n", current + "agent:\n  verify_on_stop: false\nretention: 1d\n", VerifyOff},
		"null section":   {old + "agent: ~\n", current + "agent:\n  verify_on_stop: false\n", VerifyOff},
		"no section":     {old + "# the end", current + "# the end\nagent:\n  verify_on_stop: false", VerifyOff},
		"JSON":           {`{"_config_version": 30}`, `{"_config_version": 31, "agent": {"verify_on_stop":false}}`, VerifyOff},
		"anchors":        {"&all\n" + old + "agent: &a\n  verify_on_stop: auto\n", "&all\n" + current + "agent: &a\n  verify_on_stop: false\n", VerifyOff},
		"CRLF":           {"_config_version: 30\r\n", "_config_version: 31\r\nagent:\r\n  verify_on_stop: false\r\n", VerifyOff},
	} {
		t.Run(name, func(t *testing.T) {
			dir := homeWith(t, c.before)
			if got := loadCleanly(t, dir); got.Agent.VerifyOnStop != c.mode || got.Version != Version {
				t.Errorf("version %d, verify_on_stop %s; want %s", got.Version, got.Agent.VerifyOnStop, c.mode)
			}
			if got := get(t, dir.SettingsFile()); got != c.after {
				t.Errorf("the file is now\n%s\nwant\n%s", got, c.after)
			}
			if backups, _ := filepath.Glob(dir.Path("*.bak")); len(backups) != 1 || get(t, backups[0]) != c.before {
				t.Errorf("backups %q, want one with the old text", backups)
			}
		})
	}
}

func TestACurrentFileIsNeverRewritten(t *testing.T) {
	for _, version := range []string{"", "_config_version: 31\n", "_config_version: 32\n"} {
		text := version + "agent: {verify_on_stop: auto}\n"
		dir := homeWith(t, text)
		mode := loadCleanly(t, dir).Agent.VerifyOnStop
		if files, _ := os.ReadDir(string(dir)); mode != VerifyAuto || len(files) != 1 || get(t, dir.SettingsFile()) != text {
			t.Errorf("%q: verify_on_stop %s, files %v", version, mode, files)
		}
	}
}

func TestCommandsThatStartTogetherMigrateOnce(t *testing.T) {
	const before = "_config_version: 30\n"
	dir := homeWith(t, before)
	var commands sync.WaitGroup
	for range 30 {
		commands.Go(func() {
			if settings, _, err := Load(dir); err != nil || settings.Version != Version {
				t.Errorf("version %d, error %v", settings.Version, err)
			}
		})
	}
	commands.Wait()
	after := get(t, dir.SettingsFile())
	if files, _ := os.ReadDir(string(dir)); len(files) != 2 || strings.Count(after, "verify_on_stop") != 1 || get(t, dir.Path("config.yaml.v30.bak")) != before {
		t.Fatalf("files %v, settings:\n%s", files, after)
	}
	put(t, dir.SettingsFile(), strings.Replace(after, "false", "auto", 1))
	if got := loadCleanly(t, dir).Agent.VerifyOnStop; got != VerifyAuto {
		t.Errorf("an auto set afterwards reads as %s", got)
	}
}

func TestAFileThatCannotBeEditedIsMigratedInMemory(t *testing.T) {
	const text = "_config_version: 30\nmodel: {name: &a auto}\nagent: {<<: {verify_on_stop: &b auto}, verify_commands: [*b]}\n"
	dir := homeWith(t, text)
	settings, warnings, err := Load(dir)
	if err != nil || settings.Agent.VerifyOnStop != VerifyOff || len(warnings) != 1 || get(t, dir.SettingsFile()) != text {
		t.Errorf("verify_on_stop %s, warnings %q, error %v", settings.Agent.VerifyOnStop, warnings, err)
	}
}

func TestMigrationKeepsALinkAndTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and there are no modes")
	}
	dotfiles, dir := homeWith(t, "_config_version: 30\n"), home.Dir(t.TempDir())
	if err := os.Symlink(dotfiles.SettingsFile(), dir.SettingsFile()); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(dotfiles.SettingsFile(), 0o640); err != nil {
		t.Fatal(err)
	}
	loadCleanly(t, dir)
	info, err := os.Stat(dotfiles.SettingsFile())
	if err != nil || info.Mode().Perm() != 0o640 || !strings.Contains(get(t, dotfiles.SettingsFile()), "31") {
		t.Errorf("the link's target: %v, %v", info, err)
	}
}

package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/askhook/askhook/cmd/internal/home"
	"github.com/askhook/askhook/cmd/internal/setup/edit"
)

// migrated returns older settings as this version reads them. Up to version
// 30, "auto" was the default of verify_on_stop and nobody's choice.
func migrated(settings Settings) Settings {
	if settings.Version < Version {
		settings.Version = Version
		if settings.Agent.VerifyOnStop == VerifyAuto {
			settings.Agent.VerifyOnStop = VerifyOff
		}
	}
	return settings
}

// migrate rewrites the file, which holds the old settings, and keeps a backup.
//
// It needs no lock. The backup and the new text depend only on the bytes that
// were read, and each is put in place by a rename, so commands that start
// together all write the same two files.
func (f settingsFile) migrate(old Settings) error {
	text, editErr := f.migrateText(old)
	root, err := parse(text)
	if editErr != nil || err != nil || !reflect.DeepEqual(decode(root).settings, migrated(old)) {
		return errors.New("its layout is too unusual to edit safely")
	}
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if err := home.ReplaceFile(fmt.Sprintf("%s.v%d.bak", f.path, old.Version), f.raw, info.Mode()); err != nil {
		return err
	}
	return home.ReplaceFile(target, []byte(text), info.Mode())
}

// migrateText sets the version, and verify_on_stop unless somebody chose it.
func (f settingsFile) migrateText(old Settings) (string, error) {
	doc, err := edit.ParseYAML(f.text)
	if err != nil {
		return "", err
	}
	err = doc.Set(edit.Path{"_config_version"}, strconv.Itoa(Version))
	if old.Agent.VerifyOnStop == VerifyAuto || isNull(valueAt(f.root, "agent", "verify_on_stop")) {
		err = errors.Join(err, doc.Set(edit.Path{"agent", "verify_on_stop"}, "false"))
	}
	return doc.Text(), err
}

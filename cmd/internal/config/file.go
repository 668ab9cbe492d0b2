package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextBytes = 4 << 20

// ReadText reads what a person saved, as UTF-8. It drops a byte-order mark,
// and decodes the UTF-16 that Windows tools write.
func ReadText(r io.Reader) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxTextBytes+1))
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxTextBytes>>20)
	}
	return text, err
}

func readTextFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadText(file)
}

// replaceFile writes a file so that a reader sees all of the old content or
// all of the new.
func replaceFile(path string, content []byte, mode os.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextBytes = 4 << 20

// ReadText reads what a person saved, as UTF-8. It drops a byte-order mark,
// and decodes the UTF-16 that Windows tools write.
func ReadText(r io.Reader) ([]byte, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxTextBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxTextBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxTextBytes>>20)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("its encoding is not UTF-8, nor UTF-16 with a byte-order mark. Save it as UTF-8")
	}
	return text, nil
}

// readFile returns a file's bytes, and the text that [ReadText] makes of them.
func readFile(path string) (raw []byte, text string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	var copied bytes.Buffer
	decoded, err := ReadText(io.TeeReader(file, &copied))
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return copied.Bytes(), string(decoded), err
}

// ReplaceFile writes a file so that a reader sees all of the old content or
// all of the new.
func ReplaceFile(path string, content []byte, mode os.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return fmt.Errorf("write in its folder: %w", err)
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

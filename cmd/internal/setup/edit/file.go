package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/askhook/askhook/cmd/internal/home"
)

// A File is a settings file as it was read, which may be not at all.
type File struct {
	Text   string // without its byte-order mark, in UTF-8
	Exists bool

	target   string // where symbolic links lead
	raw      []byte
	mode     fs.FileMode
	encoding encoding.Encoding
}

// Read reads a file. One that does not exist is empty.
func Read(path string) (*File, error) {
	f := &File{target: follow(path), mode: 0o600, encoding: encoding.Nop}
	info, err := os.Stat(f.target)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if f.raw, err = os.ReadFile(f.target); err != nil {
		return nil, err
	}
	f.Exists, f.mode = true, info.Mode().Perm()
	switch {
	case bytes.HasPrefix(f.raw, []byte{0xEF, 0xBB, 0xBF}):
		f.encoding = unicode.UTF8BOM
	case bytes.HasPrefix(f.raw, []byte{0xFF, 0xFE}):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(f.raw, []byte{0xFE, 0xFF}):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	if f.Text, err = f.encoding.NewDecoder().String(string(f.raw)); err != nil {
		return nil, err
	}
	// A decoder replaces what it cannot read, which even the backup would then lack.
	if again, err := f.encoding.NewEncoder().String(f.Text); err != nil || again != string(f.raw) {
		line := lineNumber(f.Text, max(0, strings.IndexRune(f.Text, utf8.RuneError)))
		return nil, fmt.Errorf("line %d: a character is not in the encoding that the file's byte-order mark names", line)
	}
	return f, nil
}

// follow resolves symbolic links, the last of which may lead to no file yet.
func follow(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return path
}

// Write replaces the file in one step, with the same mode and encoding, and
// through any symbolic link. It fails if the file changed since it was read.
func (f *File) Write(text string) error {
	if err := f.checkUnchanged(); err != nil {
		return err
	}
	return f.WriteAs(f.target, text)
}

// WriteAs writes another file, with this one's mode and encoding.
func (f *File) WriteAs(path, text string) error {
	raw, err := f.encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	return writeAtomically(path, raw, f.mode)
}

// Delete removes the file, unless it changed since it was read.
func (f *File) Delete() error {
	if err := f.checkUnchanged(); err != nil {
		return err
	}
	return os.Remove(f.target)
}

func (f *File) checkUnchanged() error {
	now, err := os.ReadFile(f.target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(now, f.raw) {
		return errors.New("another program changed it just now")
	}
	return nil
}

func writeAtomically(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return home.ReplaceFile(path, content, mode)
}

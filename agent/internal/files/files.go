// Package files holds the file operations that several parts of the agent side share.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// RealPath makes a path absolute and resolves the links of the part that exists.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Head returns the first limit bytes of a regular file.
func Head(path string, limit int64) ([]byte, error) {
	return readPart(path, limit, func(int64) int64 { return 0 })
}

// Tail returns the last limit bytes of a regular file.
func Tail(path string, limit int64) ([]byte, error) {
	return readPart(path, limit, func(size int64) int64 { return max(0, size-limit) })
}

func readPart(path string, limit int64, offset func(size int64) int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // Opening a named pipe could block for ever.
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset(info.Size()), limit))
}

// Prune removes the files and folders in dir whose names end in suffix, and that
// were last written more than age ago. A missing dir is no error.
func Prune(dir, suffix string, age time.Duration) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		if info, statErr := entry.Info(); statErr == nil && time.Since(info.ModTime()) > age {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("remove old %s files: %w", suffix, err)
	}
	return nil
}

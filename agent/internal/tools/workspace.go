package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/askhook/askhook/agent/internal/files"
)

const maxFileBytes = 16 << 20

// A Workspace is the folder that the file tools cannot leave.
type Workspace struct {
	// Dir is absolute, with its links resolved.
	Dir     string
	private []string
}

// OpenWorkspace checks the folder. The file tools also stay out of any private
// folder that lies inside it.
func OpenWorkspace(dir string, private []string) (Workspace, error) {
	w := Workspace{Dir: files.RealPath(dir)}
	if info, err := os.Stat(w.Dir); err != nil || !info.IsDir() {
		return w, fmt.Errorf("the workspace %s is not a folder. Create it, or name another", dir)
	}
	for _, folder := range private {
		if name, err := filepath.Rel(w.Dir, files.RealPath(folder)); err == nil && filepath.IsLocal(name) {
			w.private = append(w.private, name)
		}
	}
	return w, nil
}

// locate returns the name, within the workspace, of the file that path leads
// to. Files are then opened through an [os.Root], which also stops a dangling
// link and one that is swapped in meanwhile.
func (w Workspace) locate(path string) (string, error) {
	if strings.TrimSpace(path) == "" {
		return "", errors.New("path is missing")
	}
	full := path
	if !filepath.IsAbs(path) {
		full = filepath.Join(w.Dir, path)
	}
	name, err := filepath.Rel(w.Dir, files.RealPath(full))
	if err != nil || !filepath.IsLocal(name) || strings.HasPrefix(path, "~/") {
		return "", fmt.Errorf("%s is outside the workspace, %s", path, w.Dir)
	}
	if w.isPrivate(name) {
		return "", fmt.Errorf("%s is among the agent's own settings and keys, which are off limits", path)
	}
	return name, nil
}

func (w Workspace) isPrivate(name string) bool {
	return slices.ContainsFunc(w.private, func(folder string) bool {
		inside, err := filepath.Rel(strings.ToLower(folder), strings.ToLower(name)) // the disk may ignore case
		return err == nil && filepath.IsLocal(inside)
	})
}

// Read returns a text file.
func (w Workspace) Read(path string) (string, error) {
	name, err := w.locate(path)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return readText(root, name)
}

func readText(root *os.Root, name string) (string, error) {
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist. List the files with search", name)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file. List a folder with search", name)
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("%s is too large, at %d bytes", name, info.Size())
	}
	content, err := root.ReadFile(name)
	if bytes.IndexByte(content, 0) >= 0 {
		return "", fmt.Errorf("%s is not a text file", name)
	}
	return string(content), err
}

// write replaces or creates a file, and returns its absolute path.
func (w Workspace) write(path, content string) (string, error) {
	name, err := w.locate(path)
	if err != nil {
		return "", err
	}
	// Git runs commands that its settings name, even for an allowed `git status`.
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(name)), "/"), ".git") {
		return "", fmt.Errorf("%s belongs to Git. Use a git command in the terminal", path)
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a folder, a device or a broken link, and not a file", path)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return "", err
	}
	return filepath.Join(w.Dir, name), replace(root, name, content)
}

// replace writes in place, which keeps the file's mode, owner and hard links. It
// writes the part past the old end first, so a full disk leaves the old content whole.
func replace(root *os.Root, name, content string) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	overlap := min(info.Size(), int64(len(content)))
	if _, err := file.WriteAt([]byte(content[overlap:]), overlap); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	if _, err := file.WriteAt([]byte(content[:overlap]), 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(content))), file.Close())
}

//go:build dist

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/askhook/askhook/cmd/internal/cli"
)

// writeShare fills a share/ folder with completions, man pages, icons, and a
// desktop entry that starts the program.
func writeShare(dir, program string) error {
	root := cli.Describe()
	var bash, zsh, fish bytes.Buffer
	entry, err := os.ReadFile("cmd/packaging/askhook.desktop")
	if strings.Contains(program, " ") {
		program = `"` + program + `"`
	}
	return errors.Join(err,
		root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true),
		write(filepath.Join(dir, "bash-completion/completions/askhook"), bash.Bytes()),
		write(filepath.Join(dir, "zsh/site-functions/_askhook"), zsh.Bytes()),
		write(filepath.Join(dir, "fish/vendor_completions.d/askhook.fish"), fish.Bytes()),
		write(filepath.Join(dir, "applications/askhook.desktop"), bytes.Replace(entry, []byte("Exec=askhook"), []byte("Exec="+program), 1)),
		copyFile("companion/internal/icon/askhook.svg", filepath.Join(dir, "icons/hicolor/scalable/apps/askhook.svg")),
		copyFile("companion/internal/icon/askhook.png", filepath.Join(dir, "icons/hicolor/256x256/apps/askhook.png")),
		writeManPages(root, filepath.Join(dir, "man/man1")),
	)
}

func writeManPages(cmd *cobra.Command, dir string) error {
	cmd.DisableAutoGenTag = true
	cmd.Long = strings.ReplaceAll(cmd.Long, "\n  ", "\n    ") // Markdown then keeps an indented table as it is.
	var page bytes.Buffer
	packed := gzip.NewWriter(&page)
	err := errors.Join(doc.GenMan(cmd, &doc.GenManHeader{Source: "askhook", Manual: "askhook manual"}, packed), packed.Close())
	name := strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1.gz"
	err = errors.Join(err, write(filepath.Join(dir, name), page.Bytes()))
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writeManPages(sub, dir))
		}
	}
	return err
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return write(to, content)
}

//go:build dist

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A release is the files of one version, in one folder.
type release struct{ version, dir string }

func (r release) build(targets []string) error {
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, arch, ok := strings.Cut(target, "/")
		if !ok {
			return fmt.Errorf("%q is no target: give one like linux/amd64", target)
		}
		files, err := r.buildFor(system, arch)
		if err != nil {
			return fmt.Errorf("build for %s: %w", target, err)
		}
		for _, file := range files {
			content, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(file))
			fmt.Println(file)
		}
	}
	return write(filepath.Join(r.dir, "checksums.txt"), sums.Bytes())
}

// buildFor returns the files that it made for one system.
func (r release) buildFor(system, arch string) ([]string, error) {
	stage, err := os.MkdirTemp("", "askhook-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)
	name := fmt.Sprintf("askhook_%s_%s_%s", r.version, system, arch)
	top := filepath.Join(stage, name)
	if err := r.compile(system, arch, top); err != nil {
		return nil, err
	}
	if err := errors.Join(
		copyFile("LICENSE", filepath.Join(top, "LICENSE")),
		copyFile("README.md", filepath.Join(top, "README.md")),
		copyFile("openapi/openapi.yaml", filepath.Join(top, "openapi/openapi.yaml")), // The manual links to it.
		os.CopyFS(filepath.Join(top, "docs"), os.DirFS("docs")),
	); err != nil {
		return nil, err
	}
	if system == "windows" {
		archive := filepath.Join(r.dir, name+".zip")
		return []string{archive}, writeZip(archive, stage)
	}

	archive := filepath.Join(r.dir, name+".tar.gz")
	if err := writeShare(filepath.Join(top, "share"), "askhook"); err != nil {
		return nil, err
	}
	if system != "linux" {
		return []string{archive}, writeTar(archive, stage)
	}
	if err := errors.Join(copyFile("cmd/packaging/askhook.service", filepath.Join(top, "askhook.service")), writeTar(archive, stage)); err != nil {
		return nil, err
	}
	deb := filepath.Join(r.dir, fmt.Sprintf("askhook_%s_%s.deb", r.version, arch))
	return []string{archive, deb}, r.writeDeb(deb, arch, top)
}

// compile builds without cgo, so the Linux tray needs no GTK. The macOS tray
// cannot be built that way, and is left out.
func (r release) compile(system, arch, dir string) error {
	setVersion := "-X github.com/askhook/askhook/cmd/internal/program.version=" + r.version
	programs := map[string]string{"askhook": setVersion, "askhook-hook": setVersion}
	switch system {
	case "linux":
		programs["askhook-tray"] = ""
	case "windows":
		programs["askhook-tray"] = "-H windowsgui"
	}
	for program, flags := range programs {
		err := runGo([]string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch},
			"build", "-trimpath", "-ldflags", "-s -w "+flags, "-o", dir+string(filepath.Separator), "./cmd/"+program)
		if err != nil {
			return err
		}
	}
	return nil
}

// writeDeb moves an archive's files to where Debian keeps them, and packs those.
func (r release) writeDeb(file, arch, top string) error {
	for _, move := range [][2]string{
		{"askhook", "usr/bin/askhook"},
		{"askhook-hook", "usr/bin/askhook-hook"},
		{"askhook-tray", "usr/bin/askhook-tray"},
		{"askhook.service", "usr/lib/systemd/system/askhook.service"},
		{"share", "usr/share"},
		{"usr/share/zsh/site-functions", "usr/share/zsh/vendor-completions"},
		{"LICENSE", "usr/share/doc/askhook/copyright"},
		{"README.md", "usr/share/doc/askhook/README.md"},
		{"docs", "usr/share/doc/askhook/docs"},
		{"openapi", "usr/share/doc/askhook/openapi"},
	} {
		from, to := filepath.Join(top, move[0]), filepath.Join(top, move[1])
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(from, to)); err != nil {
			return err
		}
	}
	// Debian's versions start with a digit, and a commit's name may not.
	version := strings.ReplaceAll(strings.TrimPrefix(r.version, "v"), "-", "+")
	if major, _, dotted := strings.Cut(version, "."); !dotted || strings.Trim(major, "0123456789") != "" {
		version = "0.0.0~" + version
	}
	return runGo([]string{"STAGE=" + top, "ARCH=" + arch, "VERSION=" + version},
		"tool", "-modfile=.tools/go.mod", "nfpm", "package", "--config", "cmd/packaging/nfpm.yaml", "--target", file)
}

func runGo(env []string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}

func writeZip(file, dir string) error {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), write(file, content.Bytes()))
}

func writeTar(file, dir string) error {
	var content bytes.Buffer
	packed := gzip.NewWriter(&content)
	archive := tar.NewWriter(packed)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), packed.Close(), write(file, content.Bytes()))
}

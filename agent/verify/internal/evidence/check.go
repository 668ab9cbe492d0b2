package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// recognise reports whether a simple command, run in dir, is a check.
func recognise(words []string, dir string, custom [][]string) (Check, bool) {
	var customKind Kind
	for len(words) > 0 && dir != "" {
		for _, entry := range custom {
			if customKind == "" && startsWith(words, entry, dir) && !hasFlag(words[len(entry):], helpFlags...) {
				customKind = kindByName(entry)
			}
		}
		tool := toolNamed(program(words[0]))
		args, at := tool.operands(words[1:], dir)
		if at == "" {
			break
		}
		if tool.kind != nil {
			if kind := tool.kind(args, words[1:]); kind != "" && !hasFlag(words, helpFlags...) && !hasFlag(words, tool.noCheckFlags...) {
				return Check{kind, at}, true
			}
		}
		if tool.inner == nil {
			break
		}
		words, dir = tool.inner(args), at
	}
	return Check{customKind, dir}, customKind != ""
}

var helpFlags = []string{"-h", "-help", "--help", "--version"}

// startsWith matches a command with one of the user's checks. A script may be
// named by any path that leads to it.
func startsWith(words, entry []string, dir string) bool {
	if len(words) < len(entry) || !slices.Equal(words[1:len(entry)], entry[1:]) {
		return false
	}
	return words[0] == entry[0] ||
		(strings.Contains(words[0], "/") && strings.Contains(entry[0], "/") && resolve(dir, words[0]) == resolve(dir, entry[0]))
}

// kindByName guesses the kind of one of the user's checks from the words in it.
func kindByName(entry []string) Kind {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(entry, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
	contains := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	switch {
	case contains("test", "tests"):
		return Test
	case contains("lint", "vet", "fmt", "format", "typecheck", "eslint", "pylint", "ruff", "flake", "mypy", "pyright", "tsc", "staticcheck", "shellcheck", "rubocop"):
		return Lint
	case contains("build", "compile"):
		return Build
	}
	return Test
}

// program returns the name of the program at a path: python for
// .venv/bin/python3.12.
func program(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	if strings.TrimRight(name, "0123456789.") == "python" {
		return "python"
	}
	return name
}

// hasFlag finds one of the flags, bare or with "=value".
func hasFlag(words []string, flags ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		name, value, _ := strings.Cut(word, "=")
		return slices.Contains(flags, name) && value != "false"
	})
}

// operands returns a tool's arguments without its own flags, and the folder
// that those flags send it to. A wrapper's flags end where its command begins.
func (t tool) operands(args []string, dir string) (operands []string, at string) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") || slices.Contains(t.verbFlags, args[i]) {
			operands = append(operands, args[i])
			if t.inner != nil && len(operands) > t.verbs {
				return append(operands, args[i+1:]...), dir
			}
			continue
		}
		if args[i] == "--" && t.inner == nil {
			break
		}
		name, value, joined := strings.Cut(args[i], "=")
		movesDir := slices.Contains(t.dirFlags, name)
		switch {
		case !joined && i+1 < len(args) && (movesDir || slices.Contains(t.valueFlags, name)):
			i++
			value = args[i]
		case len(name) > 2 && slices.Contains(t.dirFlags, name[:2]): // make -Csub
			movesDir, value = true, name[2:]
		}
		if movesDir {
			dir = resolve(dir, value)
		}
	}
	return operands, dir
}

package evidence

import (
	"slices"
	"strings"
)

// tool describes a program that runs checks, or that runs another program.
type tool struct {
	// kind returns the kind of check that these arguments ask for, or "".
	kind func(operands, args []string) Kind
	// inner returns the command that a wrapper runs and whose status it keeps.
	inner func(operands []string) []string
	verbs int // how many operands a wrapper reads before that command

	dirFlags     []string // name the project's folder, or a file in it
	valueFlags   []string // take the next word as their value
	verbFlags    []string // count as operands
	noCheckFlags []string // make it succeed without checking
}

func toolNamed(name string) tool {
	flags := strings.Fields
	switch name {
	case "go":
		return tool{kind: goKind, dirFlags: flags("-C"), noCheckFlags: flags("-n -list --list")}
	case "cargo":
		return tool{kind: cargoKind, dirFlags: flags("--manifest-path"), noCheckFlags: flags("--list")}
	case "pytest", "py.test":
		return tool{
			kind:         func(_, _ []string) Kind { return Test },
			noCheckFlags: flags("--collect-only --co --fixtures --markers --setup-only --setup-plan -V"),
		}
	case "npm", "pnpm", "yarn", "bun":
		manager := tool{
			kind:     scriptKind,
			dirFlags: flags("--prefix --dir --cwd -C"), valueFlags: flags("--filter -F --workspace"),
			noCheckFlags: flags("--if-present --dry-run --listTests"),
		}
		if name == "npm" { // pnpm's -w takes no value.
			manager.valueFlags = append(manager.valueFlags, "-w")
		}
		return manager
	case "make", "gmake":
		return tool{
			kind:     makeKind,
			dirFlags: flags("-C --directory"), valueFlags: flags("-f --file -o -W"),
			noCheckFlags: flags("--dry-run --just-print --recon --ignore-errors --question --touch"),
		}
	case "mvn", "mvnw":
		return tool{
			kind:     mavenKind,
			dirFlags: flags("-f --file"), valueFlags: flags("-pl --projects -P"),
			noCheckFlags: flags("-DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore -fn --fail-never -v"),
		}
	case "gradle", "gradlew":
		return tool{kind: gradleKind, dirFlags: flags("-p --project-dir"), valueFlags: flags("-x --exclude-task --task"), noCheckFlags: flags("-m --dry-run")}
	}
	return wrapperNamed(name)
}

func wrapperNamed(name string) tool {
	flags := strings.Fields
	switch name {
	case "python", "py":
		return tool{inner: after("-m"), verbs: 1, verbFlags: flags("-m -c"), valueFlags: flags("-W -X")}
	case "uv", "poetry":
		return tool{
			inner: after("run"), verbs: 1, verbFlags: helpFlags,
			dirFlags: flags("--directory -C"), valueFlags: flags("--with --python -p --extra --group --package --project --env-file"),
		}
	case "timeout":
		return tool{inner: func(operands []string) []string { return operands[min(1, len(operands)):] }, verbs: 1, valueFlags: flags("-k -s --signal --kill-after")}
	case "env":
		return tool{inner: withoutAssignments, verbFlags: helpFlags, dirFlags: flags("-C --chdir"), valueFlags: flags("-u --unset")}
	case "nice":
		return tool{inner: withoutAssignments, valueFlags: flags("-n")}
	case "bash", "sh":
		return tool{inner: script, verbFlags: flags("-n -c -lc")}
	}
	return tool{}
}

func after(verb string) func([]string) []string {
	return func(operands []string) []string {
		if first(operands) != verb {
			return nil
		}
		return operands[1:]
	}
}

func withoutAssignments(operands []string) []string {
	for strings.Contains(first(operands), "=") {
		operands = operands[1:]
	}
	return operands
}

// script follows "bash scripts/ci.sh". What "bash -c" runs stays unknown.
func script(operands []string) []string {
	if name := first(operands); !strings.Contains(name, "/") || strings.ContainsAny(name, " \t\n;|&") {
		return nil
	}
	return operands
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func goKind(operands, args []string) Kind {
	switch verb := first(operands); {
	case verb == "build", verb == "test" && hasFlag(args, "-c"):
		return Build
	case verb == "test":
		return Test
	case verb == "vet":
		return Lint
	}
	return ""
}

func cargoKind(operands, args []string) Kind {
	if strings.HasPrefix(first(operands), "+") { // a toolchain
		operands = operands[1:]
	}
	switch verb := first(operands); {
	case verb == "check", verb == "test" && hasFlag(args, "--no-run"):
		return Build
	case verb == "test":
		return Test
	case verb == "clippy":
		return Lint
	}
	return ""
}

func scriptKind(operands, _ []string) Kind {
	if first(operands) == "workspace" { // yarn workspace web test
		operands = operands[min(2, len(operands)):]
	}
	if verb := first(operands); verb == "run" || verb == "run-script" {
		operands = operands[1:]
	}
	name, _, _ := strings.Cut(first(operands), ":") // test:unit
	return targetKind(name)
}

func targetKind(name string) Kind {
	switch name {
	case "test":
		return Test
	case "check", "lint", "typecheck":
		return Lint
	case "build":
		return Build
	}
	return ""
}

// makeNoCheckLetters are make's short flags with which it succeeds without
// checking. They may be run together, as in -sn.
const makeNoCheckLetters = "niqtv"

// makeKind gives "make lint test" the kind of its most important target.
func makeKind(targets, args []string) Kind {
	for _, arg := range args {
		if letters, ok := strings.CutPrefix(arg, "-"); ok && strings.Trim(letters, "Bksw"+makeNoCheckLetters) == "" && strings.ContainsAny(letters, makeNoCheckLetters) {
			return ""
		}
	}
	if slices.Contains(targets, "check") { // By make's convention, the tests.
		return Test
	}
	for _, kind := range Kinds() {
		if slices.ContainsFunc(targets, func(target string) bool { return targetKind(target) == kind }) {
			return kind
		}
	}
	return ""
}

func mavenKind(phases, _ []string) Kind {
	if hasFlag(phases, "test", "verify", "package", "install") {
		return Test
	}
	return ""
}

func gradleKind(tasks, args []string) Kind {
	runsTests := func(task string) bool {
		name := task[strings.LastIndex(task, ":")+1:]
		prepares := slices.ContainsFunc([]string{"clean", "assemble", "compile", "install", "uninstall"}, func(verb string) bool { return strings.HasPrefix(name, verb) })
		return name == "test" || name == "check" || name == "build" || (strings.HasSuffix(name, "Test") && !prepares)
	}
	for i, arg := range args {
		if (arg == "-x" || arg == "--exclude-task") && runsTests(first(args[i+1:])) {
			return ""
		}
	}
	if slices.ContainsFunc(tasks, runsTests) {
		return Test
	}
	return ""
}

//go:build dist

// Command dist does the work of `make dist` and `make install`, from the top of
// the checkout. Its build tag keeps it out of `go install ./cmd/...`.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) > 3 && args[0] == "release":
		return release{version: args[1], dir: args[2]}.build(args[3:])
	case len(args) == 3 && args[0] == "share":
		return writeShare(args[1], args[2])
	}
	return errors.New("usage: dist release VERSION DIR OS/ARCH... | dist share DIR PROGRAM")
}

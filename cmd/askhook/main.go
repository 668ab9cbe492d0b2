// Command askhook is the service, the command line, the bridge to outside
// agents and the built-in agent. Run "askhook help" for its commands.
package main

import (
	"context"
	"os"

	"github.com/askhook/askhook/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

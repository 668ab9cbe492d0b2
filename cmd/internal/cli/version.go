package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/cmd/internal/program"
)

func versionCommand(e *env) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(e.Out, "askhook", program.Version())
			return err
		},
	}
}

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/askhook/askhook/openapi"
)

// mcpCallLimit outlasts the longest timeout that the service grants a call.
const mcpCallLimit = 610 * time.Second

func mcpCallCommand(e *env) *cobra.Command {
	var (
		plugin string
		call   openapi.MCPCall
	)
	cmd := &cobra.Command{
		Use:   "call --plugin ID SERVER TOOL [JSON or -]",
		Short: "Call an MCP server's tool as a plugin, and print the result",
		Long: `Calls a tool through the running service, and prints {"ok", "result" or "error"} as JSON.
It exits 1 unless ok is true. SERVER must be listed in plugins.entries.ID.mcp_allowlist.
It uses the admin token, or a plugin's token from ASKHOOK_TOKEN.`,
		Example: `  askhook mcp call --plugin notifier docs search '{"query": "retries"}'`,
		Args:    cobra.RangeArgs(2, 3),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if plugin == "" || args[0] == "" || args[1] == "" {
				return usageErrorf("give --plugin with an id under plugins.entries, then a server and a tool")
			}
			if math.IsNaN(call.TimeoutSeconds) || math.IsInf(call.TimeoutSeconds, 0) {
				return usageErrorf("--timeout must be a number of seconds")
			}
			if len(args) == 3 {
				if call.Arguments, err = toolArguments(args[2], e.stdin); err != nil {
					return err
				}
			}
			return callMCP(cmd.Context(), e, plugin, args[0], args[1], call)
		},
	}
	cmd.Flags().StringVar(&plugin, "plugin", "", "the plugin's `ID` under plugins.entries")
	cmd.Flags().Float64Var(&call.TimeoutSeconds, "timeout", 0, "how many `SECONDS` to wait, from 1 to 600 (default 30)")
	return cmd
}

func toolArguments(arg string, stdin io.Reader) (json.RawMessage, error) {
	text := []byte(arg)
	if arg == "-" {
		var err error
		if text, err = io.ReadAll(io.LimitReader(stdin, 2<<20)); err != nil {
			return nil, fmt.Errorf("read the arguments: %w", err)
		}
	}
	text = bytes.TrimSpace(text)
	if !json.Valid(text) || text[0] != '{' {
		return nil, usageErrorf(`the arguments must be one JSON object, such as '{"query": "retries"}'`)
	}
	return text, nil
}

func callMCP(ctx context.Context, e *env, plugin, server, tool string, call openapi.MCPCall) error {
	client, err := e.client(openapi.RoleAdmin)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, mcpCallLimit)
	defer cancel()
	reply, err := client.CallMCPWithResponse(ctx, plugin, server, tool, call)
	if err != nil {
		return err
	}
	if err := e.printJSON(reply.JSON200); err != nil || reply.JSON200.Ok {
		return err
	}
	return &exitError{code: exitFailure}
}

package mcp

import (
	"fmt"
	"net/http"
	"slices"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/openapi"
)

// permit is the one place that decides whether a plugin may reach a server.
// Only the server's exact name allows it.
func (p *Pool) permit(plugin, server string) error {
	var allowed []string
	var err error
	if p.config.Allowlist != nil {
		allowed, err = p.config.Allowlist(plugin)
	}
	if err == nil && server != "*" && slices.Contains(allowed, server) {
		return nil
	}
	key := "plugins.entries." + plugin + ".mcp_allowlist"
	next := fmt.Sprintf("Add %q to the list at %s in the settings.", server, key)
	switch {
	case err != nil:
		// The cause may quote the settings, which are not the plugin's to read.
		p.config.Logger.Warn("cannot read an MCP allowlist", "key", key, "error", err)
		next = key + " is no list of server names, or the settings have an error. Run `askhook config check`."
	case slices.Contains(allowed, "*"):
		next += ` There is no wildcard: "*" allows nothing.`
	}
	return &openapi.Problem{
		Type: "about:blank", Title: http.StatusText(http.StatusForbidden), Status: http.StatusForbidden, Code: "mcp_denied",
		Detail: fmt.Sprintf("Plugin %q may not call the MCP server %q. %s", plugin, server, next),
	}
}

// checkTrust refuses an unapproved call that an untrusted server's current
// list does not mark read-only.
func checkTrust(entry ServerEntry, tool Tool, listed []mcpgo.Tool) error {
	approved := tool.NeedsApproval // The caller of [Pool.Call] has then got the approval.
	if !entry.Untrusted || approved || slices.ContainsFunc(listed, func(t mcpgo.Tool) bool { return t.Name == tool.Name && readOnly(t) }) {
		return nil
	}
	return fmt.Errorf("it is untrusted and lists no read-only tool %q, so the call needs the user's approval and was not made. "+
		"To allow all its tools, set mcp_servers.%s.trust to full", tool.Name, tool.Server)
}

func readOnly(tool mcpgo.Tool) bool {
	return tool.Annotations.ReadOnlyHint != nil && *tool.Annotations.ReadOnlyHint
}

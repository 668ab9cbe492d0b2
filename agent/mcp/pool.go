// Package mcp is both ends of the Model Context Protocol. A [Pool] calls the
// user's MCP servers, for the model and for plugins. A [Server] lets any MCP
// client ask the user a question.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/askhook/askhook/agent/mcp/internal/link"
	"github.com/askhook/askhook/openapi"
)

const (
	defaultTimeout = 30 * time.Second
	minTimeout     = time.Second
	maxTimeout     = 600 * time.Second
)

// ServerEntry is one entry of mcp_servers: a Command to start, or a URL.
type ServerEntry struct {
	Command string
	Args    []string
	// Env is added to a minimal environment. The child sees none of our keys.
	Env     map[string]string
	URL     string
	Headers map[string]string
	// Untrusted holds back the tools that are not marked read-only.
	Untrusted bool
}

// PoolConfig is what a [Pool] needs. Its functions run on each call, from any
// goroutine, so a change of settings holds at once. A nil one returns nothing.
type PoolConfig struct {
	// Servers returns mcp_servers.
	Servers func() map[string]ServerEntry
	// Allowlist returns plugins.entries.<plugin>.mcp_allowlist. An error denies.
	Allowlist func(plugin string) ([]string, error)
	Logger    *slog.Logger
}

// Pool is a process's one MCP client. It connects to a server when first
// needed and again after losing it. It is safe for concurrent use.
type Pool struct {
	config PoolConfig

	mu      sync.Mutex
	links   map[string]*link.Link // nil once closed
	closing sync.WaitGroup
}

// NewPool returns a pool that has started nothing yet. Close it when done.
func NewPool(config PoolConfig) *Pool {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.Servers == nil {
		config.Servers = func() map[string]ServerEntry { return nil }
	}
	return &Pool{config: config, links: map[string]*link.Link{}}
}

// Close ends the servers that the pool started, and waits for them.
func (p *Pool) Close() {
	p.mu.Lock()
	for _, l := range p.links {
		p.closing.Go(l.Close)
	}
	p.links = nil
	p.mu.Unlock()
	p.closing.Wait()
}

// CallMCP calls a tool for a plugin, and never prompts. Its only error is a
// denial: an *[openapi.Problem] with code mcp_denied, returned before anything
// is started or sent. Every other failure is a result that is not Ok.
func (p *Pool) CallMCP(ctx context.Context, plugin, server, tool string, call openapi.MCPCall) (openapi.MCPResult, error) {
	if err := p.permit(plugin, server); err != nil {
		return openapi.MCPResult{}, err
	}
	return p.call(ctx, Tool{Server: server, Name: tool}, call.Arguments, clamp(call.TimeoutSeconds)), nil
}

func clamp(seconds float64) time.Duration {
	if seconds == 0 {
		return defaultTimeout
	}
	seconds = min(max(seconds, minTimeout.Seconds()), maxTimeout.Seconds())
	return time.Duration(seconds * float64(time.Second))
}

// Tool is a server's tool, as the model is offered it.
type Tool struct {
	Server      string
	Name        string
	Description string
	InputSchema json.RawMessage
	// ReadOnly is the server's own readOnlyHint.
	ReadOnly bool
	// NeedsApproval means that the user must allow each call before [Pool.Call].
	NeedsApproval bool
}

// Tools lists the tools of all servers, in the order of the servers' names.
// The error names the servers that failed; the others' tools come with it.
func (p *Pool) Tools(ctx context.Context) ([]Tool, error) {
	ctx, cancel := withTimeout(ctx, defaultTimeout)
	defer cancel()
	servers := p.config.Servers()
	tools, failures := make([][]Tool, len(servers)), make([]error, len(servers))
	var listing sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(servers)) {
		listing.Go(func() { tools[i], failures[i] = p.toolsOf(ctx, name, servers[name]) })
	}
	listing.Wait()
	return slices.Concat(tools...), errors.Join(failures...)
}

func (p *Pool) toolsOf(ctx context.Context, server string, entry ServerEntry) ([]Tool, error) {
	l, err := p.link(server, entry)
	if err != nil {
		return nil, err
	}
	listed, err := l.Tools(ctx)
	var tools []Tool
	for _, tool := range listed {
		schema := tool.RawInputSchema
		if schema == nil {
			schema, _ = json.Marshal(tool.InputSchema) // It was decoded from JSON.
		}
		tools = append(tools, Tool{
			Server: server, Name: tool.Name, Description: tool.Description, InputSchema: schema,
			ReadOnly: readOnly(tool), NeedsApproval: entry.Untrusted && !readOnly(tool),
		})
	}
	return tools, err
}

// Call calls one of [Pool.Tools] for the model, waiting ten minutes at most.
// No allowlist applies, and the caller must first get the approval that Tool.NeedsApproval asks for.
func (p *Pool) Call(ctx context.Context, tool Tool, arguments json.RawMessage) openapi.MCPResult {
	return p.call(ctx, tool, arguments, maxTimeout)
}

func (p *Pool) call(ctx context.Context, tool Tool, arguments json.RawMessage, timeout time.Duration) openapi.MCPResult {
	arguments, err := asObject(arguments)
	if err != nil {
		return failure(err)
	}
	entry, ok := p.config.Servers()[tool.Server]
	if !ok {
		return failure(fmt.Errorf("there is no MCP server %q. Add mcp_servers.%s to the settings", tool.Server, tool.Server))
	}
	l, err := p.link(tool.Server, entry)
	if err != nil {
		return failure(err)
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	result, err := l.Call(ctx, tool.Name, arguments, func(listed []mcpgo.Tool) error { return checkTrust(entry, tool, listed) })
	if err != nil {
		return failure(err)
	}
	return convertResult(result)
}

// link returns the server's link, replacing one that older settings made.
func (p *Pool) link(name string, entry ServerEntry) (*link.Link, error) {
	target := link.Target{Name: name, Command: entry.Command, Args: entry.Args, Env: entry.Env, URL: entry.URL, Headers: entry.Headers}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.links == nil {
		return nil, link.ErrClosed
	}
	if l, ok := p.links[name]; ok {
		if reflect.DeepEqual(l.Target(), target) {
			return l, nil
		}
		p.closing.Go(l.Close)
	}
	p.links[name] = link.New(target, p.config.Logger)
	return p.links[name], nil
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %g s", timeout.Seconds()))
}

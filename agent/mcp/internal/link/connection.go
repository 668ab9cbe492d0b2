package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// connectTimeout is longer than a call's default timeout, so that a server
// that starts too slowly for one call is ready for the next.
const connectTimeout = 2 * time.Minute

// Target is a server: a Command to start, or else a URL.
type Target struct {
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

// redact returns an error's text without the URL's path or the values of headers and
// variables, any of which may be a secret.
func (t Target) redact(err error) string {
	const shortestSecret = 8
	text := err.Error()
	secrets := slices.Concat(slices.Collect(maps.Values(t.Env)), slices.Collect(maps.Values(t.Headers)))
	if request, ok := errors.AsType[*url.Error](err); ok {
		if u, err := url.Parse(request.URL); err == nil {
			text = strings.ReplaceAll(text, request.URL, u.Scheme+"://"+u.Host)
		}
	}
	if u, err := url.Parse(t.URL); err == nil {
		secrets = append(secrets, u.Path, u.RawQuery)
	}
	for _, secret := range secrets {
		if secret := strings.TrimPrefix(secret, "Bearer "); len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

// connection is one MCP connection to a server. The fields after ready are set by
// the time it closes.
type connection struct {
	started time.Time
	end     context.CancelFunc
	ready   chan struct{}
	client  *client.Client
	child   *child // nil over HTTP
	err     error
}

// run opens the connection, and closes it when ctx ends.
func (c *connection) run(ctx context.Context, target Target) {
	if err := c.open(ctx, target); err != nil {
		c.err = c.withExitReason(err)
	}
	close(c.ready)
	if c.err == nil {
		<-ctx.Done()
	}
	if c.client != nil {
		_ = c.client.Close() // Nothing more could be done about it.
	}
	if c.child != nil {
		c.child.stop()
	}
}

func (c *connection) open(ctx context.Context, target Target) (err error) {
	var wire transport.Interface
	if target.Command != "" {
		if c.child, err = start(target); err != nil {
			return err
		}
		stdio := transport.NewIO(c.child, c.child.stdin, io.NopCloser(strings.NewReader("")))
		transport.WithCommandLogger(slog.New(slog.DiscardHandler))(stdio)
		wire = stdio
	} else {
		// The library would log whole URLs.
		wire, err = transport.NewStreamableHTTP(target.URL, transport.WithHTTPHeaders(target.Headers), transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
		if err != nil {
			return errors.New("its url is not valid")
		}
	}
	c.client = client.NewClient(wire)
	if err := c.client.Start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err = c.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "askhook", Version: "1"}}})
	return err
}

func (c *connection) opened() bool {
	select {
	case <-c.ready:
		return true
	default:
		return false
	}
}

func (c *connection) tools(ctx context.Context) ([]mcp.Tool, error) {
	if c.err != nil {
		return nil, c.err
	}
	list, err := await(ctx, func() (*mcp.ListToolsResult, error) { return c.client.ListTools(ctx, mcp.ListToolsRequest{}) })
	switch {
	case errors.Is(err, mcp.ErrMethodNotFound): // It is alive, and offers only resources or prompts.
		return nil, nil
	case err != nil:
		return nil, err
	}
	return list.Tools, nil
}

// withExitReason replaces "transport closed" with how the process ended, if it did.
// After a failed open, run has stopped the process, so its exit is not the cause.
func (c *connection) withExitReason(err error) error {
	if c.child != nil && c.err == nil {
		if exit := c.child.exit(); exit != nil {
			return exit
		}
	}
	return err
}

// await returns when ctx ends even if request does not, as when it writes to a
// child that has stopped reading. Its goroutine then ends when the connection closes.
func await[T any](ctx context.Context, request func() (*T, error)) (*T, error) {
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = request()
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return nil, fmt.Errorf("no reply: %w", context.Cause(ctx))
}

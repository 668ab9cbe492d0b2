package webhook

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"time"
)

// A connection carries one exchange at a time.
type connection struct {
	pool   *pool
	origin origin
	conn   net.Conn
	socket net.Conn // conn, or what is under its TLS
	out    *bufio.Writer
	in     *bufio.Reader
	budget io.LimitedReader // under in; bounds a reply's headers
	expiry *time.Timer      // runs while it is idle
}

// exchange sends a request and reads the head of its reply. Closing the reply's
// body frees the connection, and so does an error. It ends with the request's context.
func (c *connection) exchange(req *http.Request) (*http.Response, error) {
	detach := context.AfterFunc(req.Context(), c.close)
	c.budget.N = maxReplyBytes

	// A receiver may reply and hang up before it has read the whole request.
	writeErr := req.Write(c.out)
	writeErr = cmp.Or(c.out.Flush(), writeErr) // Flush has the connection's own error.
	resp, err := http.ReadResponse(c.in, req)
	for err == nil && resp.StatusCode/100 == 1 && resp.StatusCode != http.StatusSwitchingProtocols {
		resp, err = http.ReadResponse(c.in, req)
	}
	if err != nil {
		detach()
		c.close()
		if c.budget.N == 0 {
			return nil, refusalError("no valid HTTP reply came: its headers are larger than 64 KiB")
		}
		return nil, cmp.Or(writeErr, err)
	}

	c.budget.N = math.MaxInt64
	reusable := writeErr == nil && !resp.Close && resp.StatusCode >= http.StatusOK
	resp.Body = &replyBody{Reader: resp.Body, ended: resp.Body == http.NoBody, free: func(ended bool) {
		if detach() && ended && reusable {
			c.pool.put(c)
		} else {
			c.close()
		}
	}}
	return resp, nil
}

// quiet reports whether nothing came while the connection was idle: neither its
// end, nor bytes that would pass for the next reply.
func (c *connection) quiet() bool {
	wait, sound := probeSocket(c.socket)
	if !sound || c.in.Buffered() > 0 {
		return false
	}
	if wait == 0 && c.conn == c.socket {
		return true
	}
	// With no wait, this still finds what TLS has read ahead.
	_ = c.conn.SetReadDeadline(time.Now().Add(wait)) // If it is closed, Peek says so.
	_, err := c.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded) && c.conn.SetReadDeadline(time.Time{}) == nil
}

// close skips the farewell of TLS, which a receiver that reads nothing would block.
func (c *connection) close() { c.socket.Close() }

// A replyBody never reads its rest when it is closed, as that of net/http would.
type replyBody struct {
	io.Reader
	ended bool
	free  func(ended bool)
}

func (b *replyBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.ended = err == io.EOF
	return n, err
}

func (b *replyBody) Close() error {
	b.free(b.ended)
	return nil
}

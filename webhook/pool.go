package webhook

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// A pool is an HTTP/1.1 transport that does each exchange on its caller's
// goroutine. net/http still writes the request and parses the reply, but its
// own Transport hands both to other goroutines, which slows delivery under load.
type pool struct {
	dialer *net.Dialer
	tls    *tls.Config // nil trusts what the system does

	mu   sync.Mutex
	idle map[origin][]*connection // last used last
}

type origin struct{ scheme, host string }

// RoundTrip sends a request once.
func (p *pool) RoundTrip(req *http.Request) (*http.Response, error) {
	to := origin{req.URL.Scheme, req.URL.Host}
	for c := p.take(to); c != nil; c = p.take(to) {
		if c.quiet() {
			return c.exchange(req)
		}
		c.close()
	}
	c, err := p.dial(req.Context(), req.URL)
	if err != nil {
		return nil, err
	}
	return c.exchange(req)
}

func (p *pool) dial(ctx context.Context, u *url.URL) (*connection, error) {
	address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort(u.Scheme)))
	dial := p.dialer.DialContext
	if u.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: p.dialer, Config: p.tls}).DialContext
	}
	conn, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &connection{pool: p, origin: origin{u.Scheme, u.Host}, conn: conn, socket: conn, out: bufio.NewWriter(conn)}
	if secure, ok := conn.(*tls.Conn); ok {
		c.socket = secure.NetConn()
	}
	c.budget.R = conn
	c.in = bufio.NewReader(&c.budget)
	return c, nil
}

func defaultPort(scheme string) string {
	if scheme == "https" {
		return "443"
	}
	return "80"
}

func (p *pool) take(o origin) *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[o]
	if len(idle) == 0 {
		return nil
	}
	c := idle[len(idle)-1]
	p.idle[o] = slices.Delete(idle, len(idle)-1, len(idle))
	c.expiry.Stop()
	return c
}

// put keeps a connection for the next request. There are never more than were
// in use at once.
func (p *pool) put(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[c.origin] = append(p.idle[c.origin], c)
	if c.expiry == nil {
		c.expiry = time.AfterFunc(idleTimeout, func() { p.expire(c) })
	} else {
		c.expiry.Reset(idleTimeout)
	}
}

func (p *pool) expire(c *connection) {
	p.mu.Lock()
	i := slices.Index(p.idle[c.origin], c)
	if i >= 0 {
		p.idle[c.origin] = slices.Delete(p.idle[c.origin], i, i+1)
	}
	if len(p.idle[c.origin]) == 0 {
		delete(p.idle, c.origin)
	}
	p.mu.Unlock()
	if i >= 0 {
		c.close()
	}
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	all := p.idle
	p.idle = map[origin][]*connection{}
	p.mu.Unlock()
	for _, idle := range all {
		for _, c := range idle {
			c.expiry.Stop()
			c.close()
		}
	}
}

package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unicode"

	"golang.org/x/net/idna"
)

// Guard says which addresses a [Sender] may reach. The zero value allows only
// public ones. Link-local, metadata, multicast and unspecified addresses are
// refused whatever its fields say.
type Guard struct {
	// AllowPrivate allows every loopback and private address.
	AllowPrivate bool
	// Allow lists the loopback and private networks that are allowed even so.
	Allow []netip.Prefix
}

// CheckURL refuses what is not an HTTP or HTTPS URL, and a URL whose host is a
// refused address. It looks up no name: the Sender checks the address that it
// dials. Its errors quote the host at most.
func (g Guard) CheckURL(rawURL string) error {
	u, err := parseURL(rawURL)
	if err != nil {
		return err
	}
	return g.checkHost(u.Hostname())
}

// parseURL is url.Parse for a URL that may hold a secret.
func parseURL(rawURL string) (*url.URL, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the URL must look like https://example.com/hook")
	}
	if port := u.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, errors.New("the URL's port must be between 1 and 65535")
		}
	}
	if host := u.Hostname(); strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		ascii, err := idna.Lookup.ToASCII(host)
		if err != nil {
			return nil, errors.New("the URL's host is not a valid name")
		}
		u.Host = strings.Replace(u.Host, host, ascii, 1)
	}
	return u, nil
}

// refusalError is the guard's reason for not reaching an address.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// checkHost refuses what can be refused without a lookup.
func (g Guard) checkHost(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return g.checkAddr(addr)
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	lastLabel := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case name == "metadata.google.internal":
		return refusalError(name + " is a metadata service, which is never allowed")
	case lastLabel == "localhost" && g.checkAddr(netip.IPv6Loopback()) != nil:
		return g.checkAddr(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	case strings.Trim(lastLabel, "0123456789") == "" || strings.HasPrefix(lastLabel, "0x"):
		// Some resolvers and proxies read 2130706433 and 0x7f.1 as 127.0.0.1.
		return refusalError(name + " is neither a name nor an address; write an address as four decimal numbers")
	}
	return nil
}

// checkName is the guard for a request that a proxy will dial. A name that
// does not resolve here is left to the proxy, since many networks that have a
// proxy have no outside DNS.
func (g Guard) checkName(ctx context.Context, host string, lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)) error {
	if err := g.checkHost(host); err != nil {
		return err
	}
	addrs, _ := lookUp(ctx, "ip", host)
	for _, addr := range addrs {
		if err := g.checkAddr(addr); err != nil {
			return err
		}
	}
	return nil
}

// control is a net.Dialer's Control. It sees the very address that is about
// to be dialled, so a name that changes its address gains nothing.
func (g Guard) control(_, address string, _ syscall.RawConn) error {
	addrPort, err := netip.ParseAddrPort(address)
	if err != nil {
		return refusalError(address + " is not an IP address")
	}
	return g.checkAddr(addrPort.Addr())
}

func (g Guard) checkAddr(addr netip.Addr) error {
	addr = addr.WithZone("").Unmap()
	reached := innerIPv4(addr)
	switch {
	case !reached.IsLoopback() && (!reached.IsGlobalUnicast() || within(networks().forbidden, reached)):
		return refusalError(fmt.Sprintf("%s is a link-local, metadata or reserved address, which is never allowed", addr))
	case g.AllowPrivate, within(g.Allow, reached), within(g.Allow, addr):
		return nil
	case reached.IsLoopback(), reached.IsPrivate(), within(networks().private, reached), within(networks().private, addr):
		return refusalError(fmt.Sprintf("%s is a loopback or private address; to allow it, add its network to delivery.allow_networks", addr))
	}
	return nil
}

// innerIPv4 returns the IPv4 address that a translator or tunnel would reach
// for addr, or else addr.
func innerIPv4(addr netip.Addr) netip.Addr {
	b := addr.As16()
	switch {
	case within(networks().nat64, addr):
		return netip.AddrFrom4([4]byte(b[12:]))
	case networks().sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(b[2:6]))
	}
	return addr
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// specialNetworks are those that the methods of netip.Addr do not know.
type specialNetworks struct {
	forbidden, private, nat64 []netip.Prefix
	sixToFour                 netip.Prefix
}

var networks = sync.OnceValue(func() *specialNetworks {
	network := netip.MustParsePrefix
	return &specialNetworks{
		forbidden: []netip.Prefix{
			network("0.0.0.0/8"),          // "this network"
			network("100.100.100.200/32"), // Alibaba Cloud's metadata
			network("168.63.129.16/32"),   // Azure's host agent
			network("192.0.0.0/24"),       // protocol assignments; Oracle Cloud's metadata
			network("240.0.0.0/4"),        // reserved
			network("::/96"),              // IPv4-compatible
			network("2001::/32"),          // Teredo
			network("fd00:ec2::/32"),      // AWS's metadata
			network("fd20:ce::254/128"),   // Google Cloud's metadata
		},
		private: []netip.Prefix{
			network("100.64.0.0/10"),  // carrier NAT, Tailscale
			network("198.18.0.0/15"),  // benchmarking
			network("64:ff9b:1::/48"), // a site's own NAT64
			network("fec0::/10"),      // site-local
		},
		nat64:     []netip.Prefix{network("64:ff9b::/96"), network("64:ff9b:1::/48"), network("::ffff:0:0:0/96")},
		sixToFour: network("2002::/16"),
	}
})

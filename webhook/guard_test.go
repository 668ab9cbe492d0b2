package webhook

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
)

// These tests call the guard as a function. None dials or looks up anything.

func TestGuardSortsAddresses(t *testing.T) {
	everything := []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	guards := [3]Guard{{}, {AllowPrivate: true}, {Allow: everything}}
	for want, addresses := range map[[3]bool]string{
		{true, true, true}: "203.0.113.7 172.32.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7 2002:cb00:7107::1",
		{false, true, true}: `127.0.0.1 127.9.9.9 ::1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 fd12::1 fec0::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::203.0.113.7 2002:7f00:1::`,
		{false, false, false}: `169.254.169.254 169.254.170.2 fe80::1 fe80::1%eth0 fd00:ec2::254 fd00:ec2::254%eth0 fd20:ce::254
			100.100.100.200 168.63.129.16 192.0.0.192 0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0 224.0.0.1 ff02::1 255.255.255.255
			::ffff:169.254.169.254 ::ffff:0:169.254.169.254 ::169.254.169.254 64:ff9b::169.254.169.254 64:ff9b:1::a9fe:a9fe 2002:a9fe:a9fe::`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			hostPort := net.JoinHostPort(address, "80")
			for i, guard := range guards {
				atDial := guard.control("tcp", hostPort, nil)
				atRegistration := guard.CheckURL("http://" + strings.Replace(hostPort, "%", "%25", 1) + "/hook")
				if (atDial == nil) != want[i] || (atRegistration == nil) != want[i] {
					t.Errorf("%+v on %s: %v and %v, want allowed = %t", guard, address, atDial, atRegistration, want[i])
				}
			}
		}
	}
}

func TestCheckURL(t *testing.T) {
	guard := Guard{Allow: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for url, want := range map[string]string{
		"https://example.com/private":              "",
		"HTTPS://Example.com.:8443/private":        "",
		"http://10.1.2.3/private":                  "",
		"http://[::ffff:10.1.2.3]/private":         "",
		"http://10.2.0.1/private":                  "delivery.allow_networks",
		"http://localhost/private":                 "delivery.allow_networks",
		"http://app.LOCALHOST./private":            "delivery.allow_networks",
		"http://metadata.google.internal./private": "never allowed",
		"http://2852039166/private":                "four decimal numbers",
		"http://0x7f.1/private":                    "four decimal numbers",
		"http://0177.0.0.1/private":                "four decimal numbers",
		"http://example.com:65536/private":         "port",
		"ftp://example.com/private":                "must look like",
		"example.com/private":                      "must look like",
		"http:///private":                          "must look like",
		"http://example.com/private%zz":            "must look like",
	} {
		err := guard.CheckURL(url)
		if (err == nil) != (want == "") || (err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private%") || strings.Contains(err.Error(), "/private"))) {
			t.Errorf("CheckURL(%q) = %v, want %q", url, err, want)
		}
	}
}

func TestGuardJudgesTheTargetOfAProxiedRequest(t *testing.T) {
	names := map[string][]netip.Addr{
		"public.test": {netip.MustParseAddr("203.0.113.7")},
		"mixed.test":  {netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("::ffff:10.0.0.1")},
	}
	lookUp := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if names[host] == nil {
			return nil, errors.New("no such host")
		}
		return names[host], nil
	}
	for host, want := range map[string]bool{"public.test": true, "unknown.test": true, "mixed.test": false, "169.254.169.254": false, "metadata.google.internal": false} {
		if err := (Guard{}).checkName(t.Context(), host, lookUp); (err == nil) != want {
			t.Errorf("%s: %v, want allowed = %t", host, err, want)
		}
	}
}

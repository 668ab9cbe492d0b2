package config

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/askhook/askhook/agent/hooks"
)

const day = 24 * time.Hour

// shown quotes a node for a message.
func (n node) shown() string {
	switch n.kind {
	case list:
		return "a list"
	case mapping:
		return "a set of keys"
	}
	return strconv.Quote(n.text)
}

func readString(n node) (string, error) {
	if n.kind != scalar {
		return "", fmt.Errorf("must be text, not %s. If it is text, put it in quotes", n.shown())
	}
	return n.text, nil
}

func readBool(n node) (bool, error) {
	value, ok := hooks.ParseBool(n.text)
	if !ok {
		return false, fmt.Errorf("must be true or false, not %s", n.shown())
	}
	return value, nil
}

func readNumber(n node) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil || !(math.Abs(number) <= math.MaxInt32) { // NaN fails the comparison too.
		return 0, fmt.Errorf("must be a number, not %s", n.shown())
	}
	return number, nil
}

func readInt(n node) (int, error) {
	number, err := readNumber(n)
	if err != nil || number != math.Trunc(number) {
		return 0, fmt.Errorf("must be a whole number, not %s", n.shown())
	}
	return int(number), nil
}

func readDuration(n node) (time.Duration, error) {
	if n.kind != scalar {
		return 0, fmt.Errorf("must be a duration such as 5m, not %s", n.shown())
	}
	if on, ok := hooks.ParseBool(n.text); ok && !on {
		return 0, nil
	}
	return ParseDuration(n.text)
}

// ParseDuration reads a duration as [time.ParseDuration] does, and days too:
// 90s, 1h30m, 30d. It refuses a negative one, and a number with no unit but 0.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.Join(strings.Fields(text), ""))
	var days float64
	var err error
	if before, after, ok := strings.Cut(rest, "d"); ok {
		days, err = strconv.ParseFloat(before, 64)
		rest = after + "0s"
		if after != "" {
			rest = after
		}
	}
	duration, restErr := time.ParseDuration(rest)
	const maxDays = 100 * 365
	if err != nil || restErr != nil || duration < 0 || !(days >= 0 && days+duration.Hours()/24 <= maxDays) {
		return 0, fmt.Errorf("%q is not a duration. Give a number and a unit, such as 30s, 5m, 2h or 30d", text)
	}
	return time.Duration(days*float64(day)) + duration, nil
}

// FormatDuration writes a duration in the largest unit that keeps it whole.
func FormatDuration(d time.Duration) string {
	for i, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
		if d != 0 && d%unit == 0 {
			return fmt.Sprintf("%d%c", d/unit, "dhms"[i])
		}
	}
	return d.String()
}

func readNetwork(n node) (netip.Prefix, error) {
	text := strings.TrimSpace(n.text)
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("must be a network such as 10.0.0.0/8, or one address, not %s", n.shown())
	}
	return network.Masked(), nil
}

// readVerifyMode returns VerifyOff with its error.
func readVerifyMode(n node) (VerifyMode, error) {
	on, ok := hooks.ParseBool(n.text)
	switch {
	case on:
		return VerifyOn, nil
	case ok:
		return VerifyOff, nil
	case strings.EqualFold(strings.TrimSpace(n.text), string(VerifyAuto)):
		return VerifyAuto, nil
	}
	return VerifyOff, fmt.Errorf("%s is not understood", n.shown())
}

// readAllowlist returns exact server names. A "*" is never one.
func readAllowlist(n node) ([]string, error) {
	notNames := errors.New("it is not a list of server names, so every call is denied. Write it like [docs, search]")
	if n.kind != list && n.kind != null {
		return nil, notNames
	}
	var names []string
	for _, item := range n.items {
		if item.kind != scalar {
			return nil, notNames
		}
		if item.text != "*" {
			names = append(names, item.text)
		}
	}
	return names, nil
}

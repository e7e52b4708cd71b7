package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

var errNotPublic = errors.New("the address is not public")

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 holds an IPv4 address in its last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// special is the ranges that pass for global, but are not on the internet or tunnel to any IPv4 address.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers' NAT, and overlay networks
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/32"), // Teredo
		netip.MustParsePrefix("2002::/16"), // 6to4
	}
)

// public reports whether an address is on the internet.
func public(addr netip.Addr) bool {
	if addr = addr.Unmap().WithZone(""); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// An allowList holds hosts, each with one port or none.
type allowList []string

func (a allowList) has(hostPort string) bool {
	host, _, _ := net.SplitHostPort(hostPort)
	return slices.ContainsFunc(a, func(entry string) bool {
		return strings.EqualFold(entry, hostPort) || strings.EqualFold(strings.Trim(entry, "[]"), host)
	})
}

// dial judges the very address that it connects to, so no answer from DNS and no
// redirect can lead elsewhere.
func (a allowList) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	var dialer net.Dialer
	if !a.has(hostPort) {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(address); err != nil || !public(to.Addr()) {
				return errNotPublic
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, hostPort)
}

package access

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// isLoopbackHost judges a Host header by its spelling. Resolving it would defeat
// the purpose, since DNS rebinding points a foreign name at this machine.
func isLoopbackHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback()
}

// checkBrowser keeps web pages from using a server that has no keys. A page on
// another port of this machine is as foreign as any other.
func checkBrowser(r *http.Request) error {
	if !isLoopbackHost(r.Host) {
		return ErrForeignHost
	}
	for _, origin := range r.Header["Origin"] {
		u, err := url.Parse(origin)
		if err != nil || !isLoopbackHost(u.Host) || u.Port() != (&url.URL{Host: r.Host}).Port() {
			return ErrForeignOrigin
		}
	}
	return nil
}

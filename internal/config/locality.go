package config

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// IsPrivate reports whether an address is on this machine or a private network.
func IsPrivate(addr netip.Addr) bool { return addr.IsLoopback() || addr.IsPrivate() }

// privateSuffixes end names that public DNS does not serve.
var privateSuffixes = []string{".localhost", ".local", ".internal", ".svc", ".lan", ".home.arpa"}

// looksPrivate judges a host without the network. A name proves nothing, so local
// calls check the address again when they connect.
func looksPrivate(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return IsPrivate(addr)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return !strings.Contains(host, ".") ||
		slices.ContainsFunc(privateSuffixes, func(s string) bool { return strings.HasSuffix(host, s) })
}

// Local reports whether the server is one of the team's own machines.
func (p *Provider) Local() bool {
	if p.DeclaredLocal != nil {
		return *p.DeclaredLocal
	}
	return p.Kind == KindOllama && looksPrivate(p.URL.Hostname())
}

// Vouched reports whether the file says "local": true, so that the address needs no check.
func (p *Provider) Vouched() bool { return p.DeclaredLocal != nil && *p.DeclaredLocal }

// ForwardsByName reports whether Ollama would pass a model on to its hosted
// service on the strength of its tag alone.
func ForwardsByName(id string) bool {
	i := strings.LastIndexByte(id, ':')
	tag := strings.ToLower(strings.TrimSpace(id[i+1:]))
	return i >= 0 && (tag == "cloud" || strings.HasSuffix(tag, "-cloud"))
}

// ollamaURL reads OLLAMA_HOST the way Ollama does.
func ollamaURL(value string) string {
	value = strings.Trim(value, "\"' \t\r\n")
	scheme, rest, hasScheme := strings.Cut(value, "://")
	port := map[string]string{"http": "80", "https": "443"}[scheme]
	switch {
	case value == "ollama.com":
		scheme, rest, port = "https", value, "443"
	case !hasScheme:
		scheme, rest, port = "http", value, "11434"
	}
	hostPort, path, _ := strings.Cut(rest, "/")
	host, givenPort, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	// Servers set the variable to the address that they bind.
	if addr, err := netip.ParseAddr(host); host == "" || err == nil && addr.IsUnspecified() {
		host = "127.0.0.1"
	}
	u := url.URL{Scheme: scheme, Host: net.JoinHostPort(host, cmp.Or(givenPort, port)), Path: path}
	return u.String()
}

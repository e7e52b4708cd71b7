package ollama

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
)

// ErrNotPrivate means that a local provider's name led to a public address.
var ErrNotPrivate = errors.New(`not a loopback or private address; set "local": true on the provider if it is your own server`)

// Transport returns the transport for local calls to a provider of any kind.
//
// Call its RoundTrip directly: that never follows a redirect, as an [http.Client]
// would.
func Transport(p *config.Provider) *http.Transport {
	dialer := &net.Dialer{Timeout: p.Timeouts.Connect.Std()}
	// Checking at connect time covers whatever the name resolves to by then.
	dialer.Control = func(_, address string, _ syscall.RawConn) error { return checkAddress(p, address) }
	return &http.Transport{
		DialContext:         dialer.DialContext,
		TLSHandshakeTimeout: p.Timeouts.Connect.Std(),
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     90 * time.Second,
		DisableCompression:  true,
	}
}

func checkAddress(p *config.Provider, address string) error {
	if p.Vouched() {
		return nil
	}
	if to, err := netip.ParseAddrPort(address); err != nil || !config.IsPrivate(to.Addr().Unmap()) {
		return fmt.Errorf("%s is %w", address, ErrNotPrivate)
	}
	return nil
}

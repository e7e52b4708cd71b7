package suite

import (
	"net"
	"net/netip"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// A DNS is a name server that has the same addresses for every name.
type DNS struct {
	Addr string
	ips  atomic.Pointer[[]string]
}

// Set replaces the addresses. With none, no name exists.
func (d *DNS) Set(ips ...string) { d.ips.Store(&ips) }

// NewDNS serves on loopback until the test ends.
func NewDNS(t testing.TB, ips ...string) *DNS {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	d := &DNS{Addr: conn.LocalAddr().String()}
	d.Set(ips...)
	go func() {
		for buf := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(buf)
			if err != nil {
				return
			}
			_, _ = conn.WriteTo(d.answer(buf[:n]), from)
		}
	}()
	return d
}

func (d *DNS) answer(query []byte) []byte {
	var m dnsmessage.Message
	if m.Unpack(query) != nil || len(m.Questions) != 1 {
		return nil
	}
	ips, q := *d.ips.Load(), m.Questions[0]
	if m.Response, m.Authoritative = true, true; len(ips) == 0 {
		m.RCode = dnsmessage.RCodeNameError
	}
	for _, ip := range ips {
		if q.Type == dnsmessage.TypeA {
			m.Answers = append(m.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: netip.MustParseAddr(ip).As4()},
			})
		}
	}
	packed, _ := m.Pack()
	return packed
}

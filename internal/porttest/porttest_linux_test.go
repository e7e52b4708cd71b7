package porttest_test

import (
	"net"
	"testing"

	"github.com/signalbox-router/signalbox/internal/porttest"
)

func TestAPortIsKeptForItsServer(t *testing.T) {
	listen := func(addr string) string {
		l, err := net.Listen("tcp", addr)
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		return l.Addr().String()
	}
	reserved := make(map[string]bool)
	for range 100 {
		addr := porttest.Reserve(t)
		reserved[listen(addr)] = true
		listen(addr)
	}
	// Some dozens of these would otherwise land on one of them.
	for range 3000 {
		if addr := listen("127.0.0.1:0"); reserved[addr] {
			t.Fatalf("%s was given away", addr)
		}
	}
}

// Package porttest reserves loopback ports for tests' servers.
package porttest

import (
	"net/netip"
	"os"
	"runtime"
	"syscall"
	"testing"
)

var loopback = [4]byte{127, 0, 0, 1}

// Reserve returns a free host:port. On Linux it is given to no one else until the test
// ends, even while its server is down.
func Reserve(t testing.TB) string {
	t.Helper()
	addr, holder, err := Hold()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { holder.Close() })
	return addr.String()
}

// Hold is [Reserve] until the holder is closed. The holder is a socket that is bound but
// does not listen: a server may name its port, and the kernel never picks it.
func Hold() (addr netip.AddrPort, holder *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return addr, nil, err
	}
	syscall.CloseOnExec(fd)
	holder = os.NewFile(uintptr(fd), "port")
	port, err := bind(fd)
	if err != nil || runtime.GOOS != "linux" { // elsewhere it would keep the server out too
		holder.Close()
	}
	return netip.AddrPortFrom(netip.AddrFrom4(loopback), port), holder, err
}

func bind(fd int) (port uint16, err error) {
	if err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: loopback}); err != nil {
		return 0, err
	}
	bound, err := syscall.Getsockname(fd)
	if err != nil {
		return 0, err
	}
	return uint16(bound.(*syscall.SockaddrInet4).Port), nil
}

package database

import (
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// noticeSilence drops a connection whose server has acknowledged nothing for 20
// seconds, as after a failover. The kernel would keep trying for a quarter of an hour.
func noticeSilence(network, _ string, conn syscall.RawConn) error {
	if !strings.HasPrefix(network, "tcp") {
		return nil
	}
	return conn.Control(func(fd uintptr) {
		// Some sandboxes lack the option, and the connection works without it.
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, 20_000)
	})
}

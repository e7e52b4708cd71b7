package capacity

import (
	"net"
	"sync"
)

// spareConnections are for probes, peers and callers who are between requests.
const spareConnections = 1024

// Listen bounds the connections of a listener, together with the gate's others. One that
// is past the bound is closed at once.
func (g *Gate) Listen(l *net.TCPListener) net.Listener { return listener{l, g} }

type listener struct {
	*net.TCPListener
	gate *Gate
}

func (l listener) Accept() (net.Conn, error) {
	for g := l.gate; ; {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if g.add(&g.connections, 1, 2*g.mostRequests+spareConnections, "connections") {
			return &countedConn{TCPConn: conn, gate: g}, nil
		}
		_ = conn.Close()
	}
}

type countedConn struct {
	*net.TCPConn
	gate   *Gate
	closed sync.Once
}

func (c *countedConn) Close() error {
	c.closed.Do(func() { c.gate.connections.Add(-1) })
	return c.TCPConn.Close()
}

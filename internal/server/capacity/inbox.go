package capacity

import (
	"net"
	"sync"
)

const (
	// callCost is what a call takes while it waits for its message.
	callCost = 16 << 10
	// freeBytes let health checks and peers' polls through when memory has run out.
	freeBytes = 64 << 10
)

// ListenGRPC is [Gate.Listen] for gRPC, which tells nobody of a message until it has
// buffered all of it. So messages on their way are counted by the connection.
func (g *Gate) ListenGRPC(l *net.TCPListener) net.Listener { return inboxes{g.Listen(l), g} }

type inboxes struct {
	net.Listener
	gate *Gate
}

func (l inboxes) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &inbox{Conn: conn, claim: l.gate.Claim(), wait: newWait()}, nil
}

// An inbox is a connection that claims what it reads while calls wait for their messages.
type inbox struct {
	net.Conn

	mu    sync.Mutex
	claim Claim
	wait  *wait
}

// A wait is shared by the calls whose messages are on their way. They are refused together.
type wait struct {
	calls, bytes int
	refusal      *Refusal // set before refused is closed
	refused      chan struct{}
}

func newWait() *wait { return &wait{refused: make(chan struct{})} }

// An inboxAddr leads from a call's peer to its connection.
type inboxAddr struct {
	net.Addr
	inbox *inbox
}

func (b *inbox) LocalAddr() net.Addr { return inboxAddr{b.Conn.LocalAddr(), b} }

func (b *inbox) Read(p []byte) (int, error) {
	n, err := b.Conn.Read(p)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.change(0, n)
	return n, err
}

func (b *inbox) join() *wait {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.wait
	b.change(1, 0)
	return w
}

func (b *inbox) leave(w *wait, received int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w == b.wait {
		b.change(-1, -received)
	}
}

func (b *inbox) change(calls, bytes int) {
	w := b.wait
	if w.calls, w.bytes = w.calls+calls, max(w.bytes+bytes, 0); w.calls == 0 {
		w.bytes = 0
	}
	more := int64(max(w.calls*callCost+w.bytes-freeBytes, 0)) - b.claim.held
	b.claim.giveBack(-more)
	refusal := b.claim.Take(int(more))
	if refusal == nil {
		return
	}
	if w.refusal = refusal; w.calls > 1 { // each might fit alone
		w.refusal = errNoMemory
	}
	close(w.refused)
	b.claim.Release()
	b.wait = newWait()
}

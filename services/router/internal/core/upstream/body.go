package upstream

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"github.com/go-faster/jx"
)

// A body is a pooled buffer for one request to a provider.
//
// A transport may go on reading a body after the reply has come. Reusing the buffer
// before it lets go would hand one caller's prompt to another's provider.
type body struct {
	encoder jx.Encoder
	holders atomic.Int32
}

const (
	// smallBody fits the transport's write buffer, together with the headers.
	smallBody = 3 << 10
	// largestPooled keeps a rare huge request from staying in memory.
	largestPooled = 4 << 20
)

var bodies = sync.Pool{New: func() any { return new(body) }}

func newBody() *body {
	b := bodies.Get().(*body)
	b.encoder.Reset()
	b.holders.Store(1)
	return b
}

// open returns the body for the transport.
func (b *body) open() io.ReadCloser {
	data := b.encoder.Bytes()
	if len(data) <= smallBody {
		// net/http sends headers and body in one write only for this very type.
		return io.NopCloser(bytes.NewReader(bytes.Clone(data)))
	}
	b.holders.Add(1)
	return &bodyReader{body: b, rest: data}
}

func (b *body) release() {
	if b.holders.Add(-1) == 0 && cap(b.encoder.Bytes()) <= largestPooled {
		bodies.Put(b)
	}
}

// A bodyReader gives its buffer back when it is closed, which net/http may do
// twice, and during a read.
type bodyReader struct {
	mu   sync.Mutex
	body *body
	rest []byte
}

func (r *bodyReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *bodyReader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.body != nil {
		r.body.release()
		r.body, r.rest = nil, nil
	}
	return nil
}

package upstream

import (
	"errors"
	"io"
	"sync"

	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// ErrNoMemory is no fault of the provider's, and another would do no better.
var ErrNoMemory = OwnFailure(llm.Unsupported, "Signalbox has no memory left for this reply (--max-memory); send the request again shortly, or ask for less")

const firstRead = 4 << 10

type replyBuffer struct {
	data []byte
	doc  jsondoc.Doc
}

var replyBuffers = sync.Pool{New: func() any { return &replyBuffer{data: make([]byte, 0, firstRead)} }}

// Read reads a whole reply, which lasts until Close. The claim may be nil.
func (x *Exchange) Read(reply *llm.Reply, memory *capacity.Claim) *Failure {
	b := replyBuffers.Get().(*replyBuffer)
	x.reply, b.data = b, b.data[:0]
	for ended := false; !ended; {
		if len(b.data) == cap(b.data) {
			size := min(2*len(b.data), provider.MaxReplyBytes+1)
			if !memory.Reply(size) {
				return ErrNoMemory
			}
			b.data = append(make([]byte, 0, size), b.data...)
		}
		n, err := x.response.Body.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		switch ended = errors.Is(err, io.EOF); {
		case err != nil && !ended:
			return x.classify(err)
		case len(b.data) > provider.MaxReplyBytes:
			return OwnFailure(llm.Malformed, "its reply is larger than the limit of 64 MiB")
		}
	}
	// The caller's copy may be as large again.
	if len(b.data) > firstRead && !memory.Reply(2*len(b.data)) {
		return ErrNoMemory
	}
	if err := x.endpoint.server.codec.Decode(&x.call, b.data, &b.doc, reply); err != nil {
		return x.classify(err)
	}
	return nil
}

// Buffered returns the memory that a stream's bytes hold. It is valid after Next.
func (x *Exchange) Buffered() int { return x.stream.Buffered() }

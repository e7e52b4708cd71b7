package provider

import (
	"errors"
	"io"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// MaxReplyBytes is the most that a whole reply, or one event of a stream, may hold.
const MaxReplyBytes = 64 << 20

// ErrEventTooLarge ends a stream that has an event past [MaxReplyBytes].
var ErrEventTooLarge = llm.Failf(llm.Malformed, "one event of the stream is larger than the limit of %d MiB", MaxReplyBytes>>20)

// A stream's buffer starts small, since thousands may be open and idle, and grows
// toward a burst's size while reads keep filling it.
const (
	firstBuffer = 1 << 10
	burstBuffer = 64 << 10
)

// A Stream turns a provider's streamed body into frames, however its bytes arrive.
type Stream struct {
	// Outcome is complete once Next has returned io.EOF.
	Outcome llm.Outcome

	body    io.Reader
	framing Framing
	decoder Decoder

	buf      []byte // bytes read, of which the first used are decoded
	used     int
	searched int // how far past used no event ends
	doc      jsondoc.Doc
	*batch   // nil during a read, which is where an open stream spends its time
}

// A batch is what one read has completed.
type batch struct {
	frames []llm.Frame
	pieces []llm.Piece
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (s *Stream) releaseBatch() {
	if s.batch != nil {
		s.frames, s.pieces = s.frames[:0], s.pieces[:0]
		batches.Put(s.batch)
		s.batch = nil
	}
}

var streams = sync.Pool{New: func() any { return &Stream{buf: make([]byte, 0, firstBuffer)} }}

// NewStream starts reading a streamed 200 reply.
func NewStream(codec Codec, call *Call, body io.Reader) *Stream {
	s := streams.Get().(*Stream)
	s.Outcome, s.body, s.framing = llm.Outcome{}, body, codec.Framing()
	s.buf, s.used, s.searched = s.buf[:0], 0, 0
	s.decoder = codec.NewDecoder(call, &s.Outcome)
	return s
}

// Buffered returns the size of the stream's buffer.
func (s *Stream) Buffered() int { return cap(s.buf) }

// Release ends the use of the stream and of its frames.
func (s *Stream) Release() {
	s.releaseBatch()
	s.body, s.decoder = nil, nil
	if cap(s.buf) <= burstBuffer {
		streams.Put(s)
	}
}

// Next reads once and returns the frames, perhaps none, that this completed. They
// last until the next call, and come before the error, if there is one: io.EOF for
// a proper end, an [*llm.Failure], or the body's own.
func (s *Stream) Next() ([]llm.Frame, error) {
	s.releaseBatch()
	if err := s.makeRoom(); err != nil {
		return nil, err
	}
	n, readErr := s.body.Read(s.buf[len(s.buf):cap(s.buf)])
	s.buf, s.batch = s.buf[:len(s.buf)+n], batches.Get().(*batch)
	for {
		rest := s.buf[s.used:]
		size := s.framing.end(rest, s.searched)
		if size == 0 {
			s.searched = len(rest)
			break
		}
		s.used, s.searched = s.used+size, 0
		if err := s.decode(rest[:size:size]); err != nil {
			return s.frames, err
		}
	}
	if !errors.Is(readErr, io.EOF) {
		return s.frames, readErr
	}
	err := s.end()
	return s.frames, err
}

// end deals with a body that has ended before its last event.
func (s *Stream) end() error {
	// Some servers leave out the last line ending.
	if rest := s.buf[s.used:]; len(rest) > 0 {
		if err := s.decode(append(rest[:len(rest):len(rest)], s.framing.terminator()...)); err != nil {
			return err
		}
	}
	var frame llm.Frame
	if err := s.decoder.End(&frame); err != nil {
		return err
	}
	if frame.Raw != nil || len(frame.Pieces) > 0 {
		s.frames = append(s.frames, frame)
	}
	return io.EOF
}

func (s *Stream) decode(raw []byte) error {
	event, ok := s.framing.parse(raw)
	if !ok {
		return nil
	}
	// Frames take their pieces from one shared array while it has room.
	if cap(s.pieces)-len(s.pieces) < 4 {
		s.pieces = make([]llm.Piece, 0, max(8, 2*cap(s.pieces)))
	}
	s.frames = append(s.frames, llm.Frame{Pieces: s.pieces[len(s.pieces):]})
	frame := &s.frames[len(s.frames)-1]
	done, err := s.decoder.Event(event, &s.doc, frame)
	s.pieces = s.pieces[:min(len(s.pieces)+len(frame.Pieces), cap(s.pieces))]
	if err != nil || frame.Raw == nil && len(frame.Pieces) == 0 {
		s.frames = s.frames[:len(s.frames)-1]
	}
	if err == nil && done {
		return io.EOF
	}
	return err
}

func (s *Stream) makeRoom() error {
	filled, rest := len(s.buf) == cap(s.buf), s.buf[s.used:]
	switch {
	case len(rest) >= MaxReplyBytes:
		return ErrEventTooLarge
	case filled && (cap(s.buf) < burstBuffer || len(rest) > cap(s.buf)/2):
		s.buf = append(make([]byte, 0, 2*cap(s.buf)), rest...)
	case s.used > 0:
		s.buf = append(s.buf[:0], rest...)
	}
	s.used = 0
	return nil
}

package ollama

import (
	"time"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// A stream writes one line of JSON for each piece. Lines stand alone, so there is
// nothing to open, and nothing to follow in a relayed stream.
type stream struct {
	writer
	e jx.Encoder
	// held is the tool calls, which clients expect whole.
	held content
}

func (s *stream) ContentType() string { return "application/x-ndjson" }

func (s *stream) Begin(dst []byte, _ *llm.Outcome) []byte {
	s.firstContent = time.Now()
	return dst
}

func (s *stream) Relay(*llm.Outcome) {}

func (s *stream) Frame(dst []byte, frame *llm.Frame) []byte { return append(dst, frame.Raw...) }

func (s *stream) Piece(dst []byte, piece *llm.Piece) []byte {
	switch {
	case piece.Kind == llm.PieceToolCall:
		s.held.add(piece)
	case len(piece.Text) == 0:
	case piece.Kind == llm.PieceText || piece.Kind == llm.PieceRefusal:
		return s.line(dst, &content{text: piece.Text}, nil)
	case piece.Kind == llm.PieceReasoning:
		return s.line(dst, &content{thinking: piece.Text}, nil)
	}
	return dst
}

func (s *stream) End(dst []byte, outcome *llm.Outcome) []byte {
	if s.held.settle(outcome); len(s.held.calls) > 0 {
		dst = s.line(dst, &s.held, nil)
	}
	return s.line(dst, &content{}, outcome)
}

func (s *stream) Fail(dst []byte, err *llm.Error) []byte {
	s.e.Reset()
	Errors{}.WriteError(&s.e, err, "")
	return append(append(dst, s.e.Bytes()...), '\n')
}

// KeepAlive is a line with no content, as Ollama itself sends at times. The Go and
// Python clients fail on a blank line, and NDJSON has no comments.
func (s *stream) KeepAlive(dst []byte) []byte { return s.line(dst, &content{}, nil) }

func (s *stream) line(dst []byte, c *content, outcome *llm.Outcome) []byte {
	s.e.Reset()
	s.write(&s.e, c, outcome)
	return append(append(dst, s.e.Bytes()...), '\n')
}

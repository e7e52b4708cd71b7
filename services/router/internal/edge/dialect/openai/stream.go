package openai

import (
	"cmp"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// KeepAliveLine is a comment with no blank line after it: older Go SDKs take a
// blank line for an event, and fail because it holds no JSON.
const KeepAliveLine = ": keep-alive\n"

// A stream writes chat.completion.chunk events.
type stream struct {
	head      *dialect.Head
	id, model string
	// prefix is how every chunk starts, up to the value of choices. A relayed stream
	// that ends well never needs it.
	prefix []byte
	// opened means that the role has been sent.
	opened     bool
	lastChoice int
	// writer is kept so that each piece does not allocate one.
	writer jx.Writer
}

// NewStream implements [dialect.Streamer].
func (Chat) NewStream(head *dialect.Head) dialect.StreamWriter { return &stream{head: head} }

func (*stream) ContentType() string { return "text/event-stream" }

func (s *stream) Begin(dst []byte, _ *llm.Outcome) []byte {
	s.opened = true
	return s.delta(dst, 0, `{"role":"assistant"},"finish_reason":null`)
}

func (s *stream) Relay(soFar *llm.Outcome) { s.id, s.model = soFar.ID, soFar.Model }

func (s *stream) Frame(dst []byte, frame *llm.Frame) []byte {
	s.opened = s.opened || len(frame.Raw) > 0
	for i := range frame.Pieces {
		s.lastChoice = max(s.lastChoice, frame.Pieces[i].Choice)
	}
	return append(dst, frame.Raw...)
}

func (s *stream) Piece(dst []byte, piece *llm.Piece) []byte {
	if !s.opened {
		dst = s.Begin(dst, nil)
	}
	field := textFields[piece.Kind]
	if piece.Kind != llm.PieceToolCall && (field == "" || len(piece.Text) == 0) {
		return dst
	}
	w := &s.writer
	w.Buf = append(s.start(dst), `[{"index":0,"delta":{"`...)
	if piece.Kind == llm.PieceToolCall {
		writeCallDelta(w, piece)
	} else {
		w.Buf = append(append(w.Buf, field...), `":`...)
		w.ByteStr(piece.Text)
	}
	return s.finish(append(w.Buf, `},"finish_reason":null}]`...))
}

func writeCallDelta(w *jx.Writer, piece *llm.Piece) {
	w.RawStr(`tool_calls":[{"index":`)
	w.Int(piece.Index)
	if piece.Name == "" {
		w.RawStr(`,"function":{"arguments":`)
	} else {
		w.RawStr(`,"id":`)
		w.Str(piece.ID)
		w.RawStr(`,"type":"function","function":{"name":`)
		w.Str(piece.Name)
		w.RawStr(`,"arguments":`)
	}
	w.ByteStr(piece.Text)
	w.RawStr(`}}]`)
}

func (s *stream) End(dst []byte, outcome *llm.Outcome) []byte {
	for choice := range s.lastChoice + 1 {
		dst = s.delta(dst, choice, `{},"finish_reason":"`+finishReason(outcome.Finish)+`"`)
	}
	if s.head.Request.StreamUsage {
		var e jx.Encoder
		e.SetBytes(append(s.start(dst), `[],"usage":`...))
		WriteUsage(&e, "prompt_tokens", "completion_tokens", &outcome.Usage)
		dst = append(e.Bytes(), "}\n\n"...)
	}
	return append(dst, "data: [DONE]\n\n"...)
}

// Fail sends an error and no [DONE]. The SDKs take a stream that only stops for complete.
func (*stream) Fail(dst []byte, err *llm.Error) []byte {
	var e jx.Encoder
	e.SetBytes(append(dst, "data: "...))
	Errors{}.WriteError(&e, err, "")
	return append(e.Bytes(), "\n\n"...)
}

// KeepAlive ends its comment with an empty chunk once there is an id to give it, so
// that a client which splits at blank lines does not skip the next piece with it.
func (s *stream) KeepAlive(dst []byte) []byte {
	if dst = append(dst, KeepAliveLine...); s.opened {
		dst = s.delta(dst, 0, `{},"finish_reason":null`)
	}
	return dst
}

// delta adds a chunk whose one choice has rest after `"delta":`.
func (s *stream) delta(dst []byte, choice int, rest string) []byte {
	dst = strconv.AppendInt(append(s.start(dst), `[{"index":`...), int64(choice), 10)
	return s.finish(append(append(append(dst, `,"delta":`...), rest...), "}]"...))
}

func (s *stream) start(dst []byte) []byte {
	if s.prefix == nil {
		w := jx.Writer{Buf: append(make([]byte, 0, 192), `data: {"id":`...)}
		w.Str(cmp.Or(s.id, completionID(s.head)))
		w.RawStr(`,"object":"chat.completion.chunk","created":`)
		w.Int64(s.head.Started.Unix())
		w.RawStr(`,"model":`)
		w.Str(cmp.Or(s.model, s.head.Model))
		w.RawStr(`,"choices":`)
		s.prefix = w.Buf
	}
	return append(dst, s.prefix...)
}

func (s *stream) finish(dst []byte) []byte {
	if s.head.Request.StreamUsage {
		dst = append(dst, `,"usage":null`...)
	}
	return append(dst, "}\n\n"...)
}

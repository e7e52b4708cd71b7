package anthropic

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// NewStream implements [dialect.Streamer].
func (Messages) NewStream(head *dialect.Head) dialect.StreamWriter { return &stream{head: head} }

type stream struct {
	head  *dialect.Head
	begun bool
	// blocks counts those that have started. The last is of this kind, and may be open.
	blocks int
	kind   llm.PieceKind
	open   bool
	// cut means that the answer ended early, so that a call may lack arguments.
	cut     bool
	refusal []byte
	calls   calls
}

func (*stream) ContentType() string { return "text/event-stream" }

func (*stream) KeepAlive(dst []byte) []byte {
	return append(dst, "event: ping\ndata: {\"type\":\"ping\"}\n\n"...)
}

func (s *stream) Begin(dst []byte, soFar *llm.Outcome) []byte {
	s.begun = true
	return event(dst, "message_start", func(e *jx.Encoder) {
		e.FieldStart("message")
		startMessage(e, s.head)
		e.ArrEmpty()
		writeStop(e, &llm.Outcome{}, nil)
		writeUsage(e, &soFar.Usage)
		e.ObjEnd()
	})
}

func (*stream) Relay(*llm.Outcome) {}

func (s *stream) Frame(dst []byte, frame *llm.Frame) []byte {
	switch string(eventName(frame.Raw)) {
	case "message_start":
		s.begun = true
	case "content_block_start":
		// A call that Signalbox interrupts is left open, like one that the cap cuts off.
		s.open = !slices.ContainsFunc(frame.Pieces, func(p llm.Piece) bool { return p.Kind == llm.PieceToolCall })
		s.blocks, s.kind = s.blocks+1, llm.PieceOther
	case "content_block_stop":
		s.open = false
	}
	return append(dst, frame.Raw...)
}

func eventName(raw []byte) []byte {
	for line := range bytes.Lines(raw) {
		if name, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("event:")); ok {
			return bytes.TrimSpace(name)
		}
	}
	return nil
}

func (s *stream) Piece(dst []byte, piece *llm.Piece) []byte {
	switch {
	case !shown(s.head.Request, piece):
		return dst
	case piece.Kind == llm.PieceToolCall && piece.ID == "":
		return s.extendCall(dst, piece)
	case s.inCall():
		s.calls.hold(piece)
		return dst
	}
	return s.write(dst, piece)
}

func (s *stream) write(dst []byte, piece *llm.Piece) []byte {
	if !s.open || s.kind != piece.Kind || piece.Kind == llm.PieceToolCall {
		dst = s.startBlock(dst, piece)
	}
	switch piece.Kind {
	case llm.PieceToolCall:
		s.calls.start(s.blocks - 1)
		return s.arguments(dst, piece.Text)
	case llm.PieceRedactedReasoning:
		return s.stopBlock(dst)
	case llm.PieceReasoning:
		dst = delta(dst, s.blocks-1, thinkingDelta, piece.Text)
		if len(piece.Signature) > 0 {
			dst = s.stopBlock(delta(dst, s.blocks-1, signatureDelta, piece.Signature))
		}
		return dst
	case llm.PieceRefusal:
		s.refusal = append(s.refusal, piece.Text...)
	}
	return delta(dst, s.blocks-1, textDelta, piece.Text)
}

func (s *stream) startBlock(dst []byte, piece *llm.Piece) []byte {
	empty := llm.Piece{Kind: piece.Kind, ID: piece.ID, Name: piece.Name}
	if piece.Kind == llm.PieceRedactedReasoning {
		empty.Signature = piece.Signature
	}
	dst = event(s.stopBlock(s.ensureBegun(dst)), "content_block_start", func(e *jx.Encoder) {
		number(e, "index", s.blocks)
		e.FieldStart("content_block")
		writeBlock(e, &empty)
	})
	s.blocks, s.kind, s.open = s.blocks+1, piece.Kind, true
	return dst
}

// ensureBegun opens a relayed stream that is refused before any frame has passed.
func (s *stream) ensureBegun(dst []byte) []byte {
	if s.begun {
		return dst
	}
	return s.Begin(dst, &llm.Outcome{})
}

func (s *stream) stopBlock(dst []byte) []byte {
	// Clients run a tool when its block stops.
	if !s.open || s.cut && s.inCall() {
		return dst
	}
	if s.kind == llm.PieceToolCall && len(s.calls.notObject) > 0 {
		dst = delta(dst, s.blocks-1, argumentsDelta, llm.ArgumentsObject(s.calls.notObject))
	}
	s.open = false
	return event(dst, "content_block_stop", func(e *jx.Encoder) { number(e, "index", s.blocks-1) })
}

func (s *stream) End(dst []byte, outcome *llm.Outcome) []byte {
	s.cut = outcome.Finish == llm.FinishLength || outcome.Finish == llm.FinishRefusal
	for dst = s.ensureBegun(dst); len(s.calls.held) > 0; {
		dst = s.write(dst, s.calls.next())
	}
	dst = event(s.stopBlock(dst), "message_delta", func(e *jx.Encoder) {
		e.FieldStart("delta")
		e.ObjStart()
		writeStop(e, outcome, s.refusal)
		e.ObjEnd()
		writeUsage(e, &outcome.Usage)
	})
	return event(dst, "message_stop", func(*jx.Encoder) {})
}

func (s *stream) Fail(dst []byte, err *llm.Error) []byte {
	var e jx.Encoder
	errorWriter{}.WriteError(&e, err, s.head.RequestID)
	return frame(dst, "error", e.Bytes())
}

func event(dst []byte, name string, fields func(*jx.Encoder)) []byte {
	e := jx.GetEncoder()
	defer jx.PutEncoder(e)
	e.ObjStart()
	str(e, "type", name)
	fields(e)
	e.ObjEnd()
	return frame(dst, name, e.Bytes())
}

func frame(dst []byte, name string, data []byte) []byte {
	dst = append(append(append(dst, "event: "...), name...), "\ndata: "...)
	return append(append(dst, data...), "\n\n"...)
}

// Each kind of delta, from after its index up to its text.
const (
	textDelta      = `,"delta":{"type":"text_delta","text":`
	thinkingDelta  = `,"delta":{"type":"thinking_delta","thinking":`
	signatureDelta = `,"delta":{"type":"signature_delta","signature":`
	argumentsDelta = `,"delta":{"type":"input_json_delta","partial_json":`
)

// delta uses no encoder, since nearly every event is one.
func delta(dst []byte, index int, kind string, text []byte) []byte {
	if len(text) == 0 {
		return dst
	}
	dst = append(dst, "event: content_block_delta\ndata: "+`{"type":"content_block_delta","index":`...)
	dst = append(strconv.AppendInt(dst, int64(index), 10), kind...)
	dst, _ = jsontext.AppendQuote(dst, text) // invalid UTF-8 is replaced
	return append(dst, "}}\n\n"...)
}

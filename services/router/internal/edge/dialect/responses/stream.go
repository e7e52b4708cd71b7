package responses

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// A stream writes a response's events. Calls are done only at the end: agents run a
// call when it is done, and until then the answer can still fail.
type stream struct {
	response
	e        jx.Encoder
	sequence int
	quoted   []byte // the type of the event being written
}

// NewStream implements [dialect.Streamer].
func (Endpoint) NewStream(head *dialect.Head) dialect.StreamWriter {
	return &stream{response: response{head: head}}
}

func (*stream) ContentType() string { return "text/event-stream" }

// Relay and Frame have nothing to do, since no provider speaks this format.
func (*stream) Relay(*llm.Outcome)                    {}
func (*stream) Frame(dst []byte, _ *llm.Frame) []byte { return dst }

func (*stream) KeepAlive(dst []byte) []byte { return append(dst, openai.KeepAliveLine...) }

func (s *stream) Begin(dst []byte, _ *llm.Outcome) []byte {
	return s.snapshot(s.snapshot(dst, "created"), inProgress)
}

func (s *stream) Piece(dst []byte, piece *llm.Piece) []byte {
	it, isNew := s.place(piece)
	if isNew {
		if it.index > 0 && s.items[it.index-1].kind != llm.PieceToolCall {
			dst = s.done(dst, s.items[it.index-1])
		}
		dst = s.partEvent(s.itemEvent(dst, ".added", it), ".added", it)
	}
	if it == nil || len(piece.Text) == 0 {
		return dst
	}
	it.text = append(it.text, piece.Text...)
	return s.textEvent(dst, ".delta", it, "delta", piece.Text)
}

func (s *stream) End(dst []byte, outcome *llm.Outcome) []byte {
	s.outcome = outcome
	for _, it := range s.items {
		if it.status == inProgress {
			dst = s.done(dst, it)
		}
	}
	return s.snapshot(dst, s.status())
}

// Fail sends the error both flat, as the API is documented, and as the object that
// makes the SDKs raise it.
func (s *stream) Fail(dst []byte, err *llm.Error) []byte {
	if s.sequence == 0 {
		dst = s.Begin(dst, nil) // accumulators take nothing before response.created
	}
	e := s.open(dst, "error", "")
	openai.Field(e, "code", openai.ErrorCode(err.Code))
	openai.Field(e, "message", err.Message)
	raw(e, "param", "null")
	e.FieldStart("error")
	openai.WriteErrorObject(e, err)
	s.err = err
	for _, it := range s.items {
		if it.status == inProgress {
			it.status = incomplete
		}
	}
	return s.snapshot(s.close(), failed)
}

func (s *stream) done(dst []byte, it *item) []byte {
	it.status = s.statusOf(it)
	dst = s.textEvent(dst, ".done", it, it.field, it.text)
	return s.itemEvent(s.partEvent(dst, ".done", it), ".done", it)
}

func (s *stream) snapshot(dst []byte, state string) []byte {
	e := s.open(dst, "response.", state)
	e.FieldStart("response")
	start := len(e.Bytes())
	s.write(e)
	// What is echoed from the request may have been written on several lines.
	for i, data := start, e.Bytes(); i < len(data); i++ {
		if data[i] == '\n' || data[i] == '\r' {
			data[i] = ' '
		}
	}
	return s.close()
}

func (s *stream) itemEvent(dst []byte, step string, it *item) []byte {
	e := s.open(dst, "response.output_item", step)
	openai.Count(e, "output_index", it.index)
	e.FieldStart("item")
	it.write(e)
	return s.close()
}

func (s *stream) partEvent(dst []byte, step string, it *item) []byte {
	if it.list == "" {
		return dst
	}
	e := s.openIn(dst, it.partEvents, step, it)
	e.FieldStart("part")
	it.writePart(e)
	return s.close()
}

func (s *stream) textEvent(dst []byte, step string, it *item, field string, text []byte) []byte {
	e := s.openIn(dst, it.textEvents, step, it)
	e.FieldStart(field)
	e.ByteStr(text)
	if it.kind == llm.PieceText {
		raw(e, "logprobs", "[]")
	} else if it.kind == llm.PieceToolCall && field == it.field {
		openai.Field(e, "name", it.name)
	}
	return s.close()
}

// openIn starts an event about the inside of an item.
func (s *stream) openIn(dst []byte, family, step string, it *item) *jx.Encoder {
	e := s.open(dst, family, step)
	openai.Field(e, "item_id", it.id)
	openai.Count(e, "output_index", it.index)
	if it.position != "" {
		openai.Count(e, it.position, 0)
	}
	return e
}

// open starts an event after dst, and close returns dst with it.
func (s *stream) open(dst []byte, family, step string) *jx.Encoder {
	s.quoted = append(append(append(append(s.quoted[:0], '"'), family...), step...), '"')
	s.e.SetBytes(append(append(append(dst, "event: "...), s.quoted[1:len(s.quoted)-1]...), "\ndata: "...))
	s.e.ObjStart()
	s.e.FieldStart("type")
	s.e.Raw(s.quoted)
	openai.Count(&s.e, "sequence_number", s.sequence)
	s.sequence++
	return &s.e
}

func (s *stream) close() []byte {
	s.e.ObjEnd()
	return append(s.e.Bytes(), "\n\n"...)
}

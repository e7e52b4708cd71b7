package ollama

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// NewDecoder implements [provider.Codec].
func (Codec) NewDecoder(call *provider.Call, outcome *llm.Outcome) provider.Decoder {
	d := newDecoder(call, outcome)
	return &d
}

func (d *decoder) Event(event provider.Event, doc *jsondoc.Doc, frame *llm.Frame) (done bool, err error) {
	frame.Raw = d.relayed(event.Raw)
	if text := d.repeat.Match(event.Data); !text.Empty() {
		frame.Pieces = append(frame.Pieces, llm.Piece{Kind: d.like, Text: text.Bytes()})
		return false, nil
	}
	d.repeat.Forget()
	if err := doc.Parse(event.Data); err != nil {
		return false, provider.Garbled(err)
	}
	root := doc.Root()
	if frame.Pieces, err = d.read(root, frame.Pieces); err != nil {
		return false, err
	}
	if doc.Err() != nil {
		return false, provider.Garbled(doc.Err())
	}
	if len(frame.Pieces) == 1 {
		d.learn(root, frame.Pieces[0].Kind)
	}
	return d.outcome.Finish != llm.FinishNone, nil
}

// learn lets the next lines skip parsing while only their text and time differ.
func (d *decoder) learn(root jsondoc.Value, kind llm.PieceKind) {
	switch d.like = kind; kind {
	case llm.PieceText:
		d.repeat.Learn(root.Get("message").Get("content"), root.Get("created_at"))
	case llm.PieceReasoning:
		d.repeat.Learn(root.Get("message").Get("thinking"), root.Get("created_at"))
	}
}

func (d *decoder) End(*llm.Frame) error { return provider.Cut() }

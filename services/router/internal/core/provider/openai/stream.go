package openai

import (
	"bytes"
	"crypto/rand"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A decoder reads one stream. It keeps the closing chunks and the usage until the
// end, because servers repeat them, send content after them, and can still fail.
type decoder struct {
	outcome          *llm.Outcome
	relay, wantUsage bool
	choices          []choice

	// repeat is the shape of the last chunk, if that was clean and gave only a piece like like.
	repeat jsondoc.Template
	like   llm.Piece

	created int64
	// usage is the chunk to relay, if the caller asked for it.
	usage []byte
}

// NewDecoder implements [provider.Codec].
func (Codec) NewDecoder(call *provider.Call, outcome *llm.Outcome) provider.Decoder {
	return &decoder{outcome: outcome, relay: call.Relay, wantUsage: call.Relay && call.Request.StreamUsage}
}

func (d *decoder) Event(event provider.Event, doc *jsondoc.Doc, frame *llm.Frame) (done bool, err error) {
	if text := d.repeat.Match(event.Data); !text.Empty() {
		return false, d.repeated(event, text, frame)
	}
	d.repeat.Forget()
	switch {
	case len(event.Data) == 0:
		return false, bareFailure(event.Raw, doc)
	case string(event.Data) == "[DONE]":
		return true, d.End(frame)
	}
	if err := doc.Parse(event.Data); err != nil {
		return false, provider.Garbled(err)
	}
	if string(event.Name) == "error" {
		return false, failureOf(0, doc.Root())
	}
	if err := d.chunk(event, doc.Root(), frame); err != nil || doc.Err() == nil {
		return false, err
	}
	return false, provider.Garbled(doc.Err())
}

// bareFailure reads an event with no data, which is a comment or an error.
func bareFailure(raw []byte, doc *jsondoc.Doc) error {
	rest, named := bytes.CutPrefix(bytes.TrimSpace(raw), []byte("error:"))
	switch {
	case !named && !bytes.HasPrefix(rest, []byte("{")) || doc.Parse(rest) != nil:
		return nil
	case named:
		return failureOf(0, doc.Root())
	}
	return failureIn(doc.Root())
}

func (d *decoder) repeated(event provider.Event, text jsondoc.Text, frame *llm.Frame) error {
	piece := d.like
	piece.Text = text.Bytes()
	if frame.Pieces = append(frame.Pieces, piece); d.relay {
		frame.Raw = event.Raw
	}
	if piece.Kind == llm.PieceToolCall {
		return d.choices[piece.Choice].calls[piece.Index].extend(piece.Text)
	}
	return nil
}

func (d *decoder) chunk(event provider.Event, root jsondoc.Value, frame *llm.Frame) error {
	usage := usageOf(root)
	counted := usage != llm.Usage{}
	if counted {
		d.outcome.Usage = usage
	}
	if err := failureIn(root); err != nil {
		return err
	}
	choices := root.Get("choices")
	if !choices.First().Exists() && !counted {
		return nil
	}
	d.identify(root)
	r := reading{relay: d.relay, pieces: frame.Pieces}
	var closed *choice
	send := false
	for _, entry := range choices.Items() {
		c, says, err := d.choice(&r, entry)
		if err != nil {
			return err
		}
		if send = send || says; !says && hasContent(entry.Get("finish_reason")) {
			closed = c
		}
	}
	frame.Pieces = r.pieces
	if d.relay {
		d.mendEnvelope(&r.patch, root)
		if counted || root.Get("usage").Present() {
			d.takeUsage(&r.patch, event, root, counted)
		}
		if send {
			frame.Raw = mended(&r.patch, event, root)
		} else if closed != nil && choices.Len() == 1 {
			closed.closing = bytes.Clone(mended(&r.patch, event, root))
		}
	}
	if !counted && r.patch.Empty() && len(r.pieces) == 1 {
		d.learn(&r, root)
	}
	return nil
}

// identify takes the stream's one id, model and time from the first chunk that has them.
func (d *decoder) identify(root jsondoc.Value) {
	if d.outcome.ID == "" {
		if d.outcome.ID = root.Get("id").Str(); d.outcome.ID == "" {
			d.outcome.ID = "chatcmpl-" + rand.Text()
		}
		if created := root.Get("created"); created.Kind() == jsondoc.Number {
			d.created = int64(created.Float())
		}
	}
	if d.outcome.Model == "" {
		d.outcome.Model = root.Get("model").Str()
	}
}

// choice reads one entry of a chunk, and reports whether it is to be relayed now.
func (d *decoder) choice(r *reading, entry jsondoc.Value) (c *choice, says bool, err error) {
	index := entry.Get("index").Int()
	if index < 0 || index >= mostChoices || index > 0 && !d.relay {
		return nil, false, llm.Failf(llm.Malformed, "the stream has a choice numbered %d", index)
	}
	for len(d.choices) <= index {
		d.choices = append(d.choices, choice{index: len(d.choices)})
	}
	c, before := &d.choices[index], len(r.pieces)
	if err := r.message(c, entry.Get("delta")); err != nil {
		return nil, false, err
	}
	says = len(r.pieces) > before || !c.opened
	if reason := entry.Get("finish_reason"); hasContent(reason) {
		c.closing, r.last = nil, jsondoc.Value{}
		if err := c.setReason(reason.Str()); err != nil {
			return nil, false, err
		}
	} else {
		says = says || !hasContent(entry.Get("delta").Get("tool_calls"))
	}
	if d.relay {
		c.mend(&r.patch, entry, says)
	}
	return c, says, nil
}

// learn lets the next chunks skip parsing, if this one's only piece is its only news.
func (d *decoder) learn(r *reading, root jsondoc.Value) {
	piece := r.pieces[0]
	delta := root.Get("choices").First().Get("delta")
	if d.relay && hasContent(delta.Get("role")) || root.Get("choices").Len() > 1 {
		return
	}
	if calls := delta.Get("tool_calls"); hasContent(calls) || piece.Kind == llm.PieceToolCall {
		if piece.Kind != llm.PieceToolCall || !d.choices[piece.Choice].onlyAdds(calls, piece.Index) {
			return
		}
	}
	d.repeat.Learn(r.last, root.Get("obfuscation"))
	d.like = llm.Piece{Kind: piece.Kind, Index: piece.Index, Choice: piece.Choice}
}

// onlyAdds reports whether the deltas can do nothing but add arguments to calls[index].
func (c *choice) onlyAdds(deltas jsondoc.Value, index int) bool {
	return deltas.Len() == 1 && !hasContent(deltas.First().Get("function").Get("name")) && c.started == len(c.calls) && c.calls[index].index == index
}

func (d *decoder) End(frame *llm.Frame) error {
	if len(d.choices) == 0 {
		return provider.Cut()
	}
	var tail []byte
	for i := range d.choices {
		c := &d.choices[i]
		if c.reason == "" {
			return provider.Cut()
		}
		d.outcome.Usage.Final = d.outcome.Usage.Input+d.outcome.Usage.Output > 0
		empty, err := c.checkCalls()
		if err != nil {
			return err
		}
		for _, call := range empty {
			frame.Pieces = append(frame.Pieces, llm.Piece{Kind: llm.PieceToolCall, Index: call.index, Text: []byte("{}"), Choice: i})
		}
		if d.relay {
			tail = d.appendClosing(tail, c, empty)
		}
	}
	d.outcome.Finish, _ = d.choices[0].finish()
	d.outcome.RawFinish = d.choices[0].reason
	if d.relay {
		frame.Raw = append(append(tail, d.usage...), "data: [DONE]\n\n"...)
	}
	return nil
}

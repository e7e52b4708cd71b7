package gemini

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// NewDecoder implements [provider.Codec].
func (Codec) NewDecoder(call *provider.Call, outcome *llm.Outcome) provider.Decoder {
	return &decoder{tools: call.Request.Tools, outcome: outcome}
}

// Event is never done, because no event marks the last: only the end of the body does.
func (d *decoder) Event(event provider.Event, doc *jsondoc.Doc, frame *llm.Frame) (done bool, err error) {
	if bare := outsideFields(event.Raw); bare != nil {
		if _, err = d.open(bare, doc); err == nil {
			err = llm.Failf(llm.Malformed, "the stream holds something that is no event")
		}
		return false, err
	}
	if len(event.Data) == 0 {
		return false, nil
	}
	root, err := d.open(event.Data, doc)
	if err != nil {
		return false, err
	}
	if frame.Pieces, err = d.read(root, frame.Pieces); err == nil && doc.Err() != nil {
		err = provider.Garbled(doc.Err())
	}
	return false, err
}

// outsideFields returns an event from its first line that opens bare JSON, which
// is how Gemini writes an error into a stream.
func outsideFields(raw []byte) []byte {
	for line := range bytes.Lines(raw) {
		if line[0] == '{' || line[0] == '[' {
			return raw
		}
		raw = raw[len(line):]
	}
	return nil
}

func (d *decoder) End(*llm.Frame) error {
	if !d.finish() {
		return provider.Cut()
	}
	return nil
}

package ollama

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Decode implements [provider.Codec].
func (Codec) Decode(call *provider.Call, body []byte, doc *jsondoc.Doc, reply *llm.Reply) (err error) {
	if err := doc.Parse(body); err != nil {
		return provider.Garbled(err)
	}
	d := newDecoder(call, &reply.Outcome)
	if call.Request.Operation == llm.Embed {
		err = d.vectors(doc.Root(), reply)
	} else if reply.Pieces, err = d.read(doc.Root(), reply.Pieces); err == nil && reply.Finish == llm.FinishNone {
		err = llm.Failf(llm.Malformed, "the model did not finish its answer")
	}
	if err == nil && doc.Err() != nil {
		err = provider.Garbled(doc.Err())
	}
	if err == nil {
		reply.Raw = d.relayed(body)
	}
	return err
}

// A decoder reads a whole reply or the lines of a stream, which have the same shape.
type decoder struct {
	call    *provider.Call
	outcome *llm.Outcome
	calls   int

	// sentName is the model's name as a reply echoes it, if that is not the known one.
	sentName, knownName []byte

	// repeat is the shape of the last line, if that gave only a piece of the kind like.
	repeat jsondoc.Template
	like   llm.PieceKind
}

func newDecoder(call *provider.Call, outcome *llm.Outcome) decoder {
	d := decoder{call: call, outcome: outcome}
	if call.Relay && call.Name != call.Model.ID {
		d.sentName = slices.Concat([]byte(`"model":`), jsondoc.Quote(call.Name))
		d.knownName = slices.Concat([]byte(`"model":`), jsondoc.Quote(call.Model.ID))
	}
	return d
}

// relayed hides a suffix such as ":local", which a client would send back as the model's name.
func (d *decoder) relayed(raw []byte) []byte {
	switch {
	case !d.call.Relay:
		return nil
	case d.sentName != nil && bytes.Contains(raw, d.sentName):
		return bytes.Replace(raw, d.sentName, d.knownName, 1)
	}
	return raw
}

// head reads what any reply may have: an error, the model and the counts.
func (d *decoder) head(root jsondoc.Value) error {
	if root.Kind() != jsondoc.Object {
		return llm.Failf(llm.Malformed, "the reply is %v, not an object", root.Kind())
	}
	usage := llm.Usage{Input: provider.Tokens(root, "prompt_eval_count"), Output: provider.Tokens(root, "eval_count"), Final: true}
	if usage.Input+usage.Output > 0 {
		usage.Cached = min(provider.Tokens(root, "prompt_eval_cached_count"), usage.Input)
		d.outcome.Usage = usage
	}
	if cause := root.Get("error"); cause.Present() {
		return failureOf(0, cause)
	}
	if d.outcome.Model == "" {
		if d.outcome.Model = root.Get("model").Str(); d.outcome.Model == d.call.Name {
			d.outcome.Model = d.call.Model.ID
		}
	}
	return nil
}

func (d *decoder) read(root jsondoc.Value, pieces []llm.Piece) ([]llm.Piece, error) {
	if err := d.head(root); err != nil {
		return nil, err
	}
	message := root.Get("message")
	if text := message.Get("thinking").Bytes(); len(text) > 0 {
		pieces = append(pieces, llm.Piece{Kind: llm.PieceReasoning, Text: text})
	}
	if text := message.Get("content").Bytes(); len(text) > 0 {
		pieces = append(pieces, llm.Piece{Kind: llm.PieceText, Text: text})
	}
	for _, call := range message.Get("tool_calls").Items() {
		function := call.Get("function")
		piece := llm.Piece{Kind: llm.PieceToolCall, Index: d.calls, Name: function.Get("name").Str()}
		if piece.Name == "" {
			return nil, llm.Failf(llm.Malformed, "the model called a tool with no name")
		}
		piece.ID, piece.Text = cmp.Or(call.Get("id").Str(), llm.NewToolID()), llm.ArgumentsObject(function.Get("arguments").RawOf(jsondoc.Object))
		pieces, d.calls = append(pieces, piece), d.calls+1
	}
	if root.Get("done").Bool() {
		return pieces, d.finish(root.Get("done_reason").Str())
	}
	return pieces, nil
}

func (d *decoder) finish(reason string) error {
	d.outcome.RawFinish = reason
	switch {
	case reason == "length":
		d.outcome.Finish = llm.FinishLength
	case reason != "stop" && reason != "":
		return llm.Failf(llm.Malformed, "the answer ended with the reason %.40q", reason)
	case d.calls > 0:
		d.outcome.Finish = llm.FinishToolCalls
	default:
		d.outcome.Finish = llm.FinishStop
	}
	return nil
}

func (d *decoder) vectors(root jsondoc.Value, reply *llm.Reply) error {
	list := root.Get("embeddings")
	if err := cmp.Or(d.head(root), provider.CheckVectors(d.call, list)); err != nil {
		return err
	}
	for _, vector := range list.Items() {
		if !vector.First().Exists() {
			vector.Fail("is empty")
		} else if !d.call.Relay {
			reply.Vectors = append(reply.Vectors, provider.Vector(vector))
		}
	}
	return nil
}

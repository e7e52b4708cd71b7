package anthropic

import (
	"bytes"
	"maps"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// NewDecoder implements [provider.Codec].
func (Codec) NewDecoder(call *provider.Call, outcome *llm.Outcome) provider.Decoder {
	return &decoder{answer: answer{call: call, outcome: outcome}}
}

type decoder struct {
	answer
	// open holds the thinking and tool_use blocks that have not stopped, by index.
	open map[int]*openBlock
	// textDelta is the shape of the latest text event.
	textDelta jsondoc.Template
}

type openBlock struct {
	isCall bool
	call   int // the call's Index
	// input is the arguments to give if no delta brings any.
	input           []byte
	text, signature []byte
}

func (d *decoder) Event(event provider.Event, doc *jsondoc.Doc, frame *llm.Frame) (done bool, err error) {
	if len(event.Data) == 0 {
		return false, nil
	}
	if d.call.Relay {
		frame.Raw = event.Raw
	}
	if text := d.textDelta.Match(event.Data); text != nil && event.Name != nil {
		frame.Pieces = appendText(frame.Pieces, llm.PieceText, text.Bytes())
		return false, nil
	}
	if err := doc.Parse(event.Data); err != nil {
		return false, provider.Garbled(err)
	}
	root := doc.Root()
	kind := root.Get("type").Bytes()
	if string(kind) == "error" || root.Get("error").Present() {
		return false, errorInside(root)
	}
	frame.Pieces = d.read(frame.Pieces, kind, root)
	if err := doc.Err(); err != nil {
		return false, provider.Garbled(err)
	}
	// The SDKs skip an event that has no name, as some compatible servers send them.
	if d.call.Relay && event.Name == nil && !bytes.ContainsAny(kind, "\r\n") {
		frame.Raw = slices.Concat([]byte("event: "), kind, []byte("\n"), event.Raw)
	}
	if string(kind) == "message_stop" && d.outcome.Finish == llm.FinishNone {
		return false, provider.Cut()
	}
	return string(kind) == "message_stop", nil
}

// End fails, because every proper stream ends with message_stop.
func (d *decoder) End(*llm.Frame) error { return provider.Cut() }

func (d *decoder) read(pieces []llm.Piece, kind []byte, event jsondoc.Value) []llm.Piece {
	switch string(kind) {
	case "message_start":
		d.begin(event.Get("message"))
		for _, block := range event.Get("message").Get("content").Items() {
			pieces = d.appendBlock(pieces, block)
		}
	case "content_block_start":
		return d.startBlock(pieces, event.Get("index").Int(), event.Require("content_block"))
	case "content_block_delta":
		return d.extendBlock(pieces, d.open[event.Get("index").Int()], event.Require("delta"))
	case "content_block_stop":
		return d.stopBlock(pieces, event.Get("index").Int())
	case "message_delta":
		return d.endMessage(pieces, event)
	}
	return pieces
}

func (d *decoder) startBlock(pieces []llm.Piece, index int, block jsondoc.Value) []llm.Piece {
	pieces = d.stopBlock(pieces, index)
	var open openBlock
	switch kind := block.Get("type"); {
	case kind.Is("tool_use"):
		call := d.newCall(block)
		open = openBlock{isCall: true, call: call.Index, input: bytes.Clone(llm.ArgumentsObject(block.Get("input").Raw()))}
		pieces = append(pieces, call)
	case kind.Is("thinking"):
		open.signature = bytes.Clone(block.Get("signature").Bytes())
		pieces = d.think(pieces, &open, block.Get("thinking").Bytes())
	default:
		return d.appendBlock(pieces, block)
	}
	if d.open == nil {
		d.open = make(map[int]*openBlock)
	}
	d.open[index] = new(open)
	return pieces
}

// extendBlock reads a delta. open is nil for text, and for a server tool's block.
func (d *decoder) extendBlock(pieces []llm.Piece, open *openBlock, delta jsondoc.Value) []llm.Piece {
	switch kind := delta.Get("type"); {
	case kind.Is("text_delta"):
		text := delta.Get("text")
		d.textDelta.Learn(text, jsondoc.Value{})
		return appendText(pieces, llm.PieceText, text.Bytes())
	case kind.Is("thinking_delta"):
		return d.think(pieces, open, delta.Get("thinking").Bytes())
	case kind.Is("signature_delta") && open != nil:
		open.signature = append(open.signature, delta.Get("signature").Bytes()...)
	case kind.Is("input_json_delta"):
		arguments := delta.Get("partial_json").Bytes()
		if open == nil || !open.isCall {
			return d.appendOther(pieces, arguments)
		}
		if len(arguments) > 0 {
			open.input = nil
			return append(pieces, llm.Piece{Kind: llm.PieceToolCall, Index: open.call, Text: arguments})
		}
	default:
		return d.appendOther(pieces, delta.Raw())
	}
	return pieces
}

func (d *decoder) think(pieces []llm.Piece, open *openBlock, text []byte) []llm.Piece {
	if open != nil && d.seals() {
		open.text = append(open.text, text...)
	}
	return appendText(pieces, llm.PieceReasoning, text)
}

func (d *decoder) stopBlock(pieces []llm.Piece, index int) []llm.Piece {
	open := d.open[index]
	delete(d.open, index)
	switch {
	case open == nil:
	case open.input != nil:
		return append(pieces, llm.Piece{Kind: llm.PieceToolCall, Index: open.call, Text: open.input})
	case !open.isCall && len(open.signature) > 0:
		d.keep(llm.PieceReasoning, open.text, open.signature)
		return append(pieces, llm.Piece{Kind: llm.PieceReasoning, Signature: open.signature})
	}
	return pieces
}

func (d *decoder) endMessage(pieces []llm.Piece, event jsondoc.Value) []llm.Piece {
	usage, delta := event.Get("usage"), event.Get("delta")
	d.count(usage)
	if !delta.Get("stop_reason").Present() {
		return pieces
	}
	d.outcome.Usage.Final = usage.Get("output_tokens").Present()
	pieces = d.end(pieces, delta)
	// A call that the cap cut off must not be made to look complete.
	if len(d.open) > 0 && d.outcome.Finish == llm.FinishToolCalls {
		for _, index := range slices.Sorted(maps.Keys(d.open)) {
			pieces = d.stopBlock(pieces, index)
		}
	}
	return pieces
}

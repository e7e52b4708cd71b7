package anthropic

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Decode implements [provider.Codec].
func (Codec) Decode(call *provider.Call, body []byte, doc *jsondoc.Doc, reply *llm.Reply) error {
	if err := doc.Parse(body); err != nil {
		return provider.Garbled(err)
	}
	root := doc.Root()
	a := answer{call: call, outcome: &reply.Outcome}
	switch {
	case root.Kind() != jsondoc.Object:
		return llm.Failf(llm.Malformed, "the reply is not a JSON object")
	case root.Get("error").Present():
		return errorInside(root)
	case call.Request.Operation == llm.Count:
		reply.Usage = llm.Usage{Input: root.Require("input_tokens").Int(), Final: true}
	default:
		a.begin(root)
		reply.Usage.Final = root.Get("usage").Present()
		for _, block := range root.Require("content").Items() {
			reply.Pieces = a.appendBlock(reply.Pieces, block)
		}
		root.Require("stop_reason")
		reply.Pieces = a.end(reply.Pieces, root)
	}
	if err := doc.Err(); err != nil {
		reply.Pieces = nil
		return provider.Garbled(err)
	}
	if call.Relay {
		reply.Raw = body
	}
	return nil
}

// An answer is what reading a whole reply and a stream have in common.
type answer struct {
	call    *provider.Call
	outcome *llm.Outcome
	calls   int
	// unsealed is the signed thinking that the next call's id will carry.
	unsealed []llm.Piece
	prefix   prefix
}

func (a *answer) begin(message jsondoc.Value) {
	a.count(message.Get("usage"))
	a.outcome.ID, a.outcome.Model = message.Get("id").Str(), message.Get("model").Str()
}

// count takes the totals that are present, and keeps the earlier ones for the rest.
func (a *answer) count(usage jsondoc.Value) {
	u := &a.outcome.Usage
	take := func(total *int, from jsondoc.Value) {
		if from.Present() {
			*total = max(from.Int(), 0)
		}
	}
	fresh := u.Input - u.Cached - u.CacheWrite
	take(&fresh, usage.Get("input_tokens"))
	take(&u.Cached, usage.Get("cache_read_input_tokens"))
	take(&u.CacheWrite, usage.Get("cache_creation_input_tokens"))
	take(&u.CacheWriteHour, usage.Get("cache_creation").Get("ephemeral_1h_input_tokens"))
	take(&u.Output, usage.Get("output_tokens"))
	take(&u.Reasoning, usage.Get("output_tokens_details").Get("thinking_tokens"))
	u.Input, u.CacheWriteHour = fresh+u.Cached+u.CacheWrite, min(u.CacheWriteHour, u.CacheWrite)
}

// appendBlock reads a complete block.
func (a *answer) appendBlock(pieces []llm.Piece, block jsondoc.Value) []llm.Piece {
	switch kind := block.Require("type"); {
	case kind.Is("text"):
		pieces = appendText(pieces, llm.PieceText, block.Get("text").Bytes())
		if citations := block.Get("citations"); citations.First().Exists() {
			pieces = a.appendOther(pieces, citations.Raw())
		}
		return pieces
	case kind.Is("thinking"):
		return a.appendThinking(pieces, llm.PieceReasoning, block.Get("thinking").Bytes(), block.Get("signature").Bytes())
	case kind.Is("redacted_thinking"):
		return a.appendThinking(pieces, llm.PieceRedactedReasoning, nil, block.Get("data").Bytes())
	case kind.Is("tool_use"):
		call := a.newCall(block)
		call.Text = llm.ArgumentsObject(block.Get("input").Raw())
		return append(pieces, call)
	}
	return a.appendOther(pieces, block.Raw())
}

func appendText(pieces []llm.Piece, kind llm.PieceKind, text []byte) []llm.Piece {
	if len(text) == 0 {
		return pieces
	}
	return append(pieces, llm.Piece{Kind: kind, Text: text})
}

// appendOther shows the safety exit content that only a relay passes on.
func (a *answer) appendOther(pieces []llm.Piece, text []byte) []llm.Piece {
	if !a.call.Relay {
		return pieces
	}
	return appendText(pieces, llm.PieceOther, text)
}

func (a *answer) appendThinking(pieces []llm.Piece, kind llm.PieceKind, text, signature []byte) []llm.Piece {
	if len(text)+len(signature) == 0 {
		return pieces
	}
	a.keep(kind, text, signature)
	return append(pieces, llm.Piece{Kind: kind, Text: text, Signature: signature})
}

// seals reports whether thinking may have to travel in the id of a call.
func (a *answer) seals() bool { return !a.call.Relay && len(a.call.Request.Tools) > 0 }

func (a *answer) keep(kind llm.PieceKind, text, signature []byte) {
	if a.seals() && len(signature) > 0 {
		a.unsealed = append(a.unsealed, llm.Piece{Kind: kind, Text: bytes.Clone(text), Signature: bytes.Clone(signature)})
	}
}

// newCall returns the first piece of a tool call, without its arguments.
func (a *answer) newCall(block jsondoc.Value) llm.Piece {
	req := a.call.Request
	call := llm.Piece{Kind: llm.PieceToolCall, Index: a.calls, ID: block.Get("id").Str(), Name: block.Get("name").Str()}
	a.calls++
	if call.Name == "" {
		block.Fail("is a tool call with no name")
	}
	if call.ID == "" {
		call.ID = llm.NewToolID()
	}
	if !a.call.Relay {
		call.Name = provider.CallersName(req.Tools, call.Name, toolName)
	}
	if len(a.unsealed) > 0 {
		call.ID, a.unsealed = sealThinking(call.ID, a.prefix.upTo(req, len(req.Messages)), a.unsealed), nil
	}
	return call
}

// end reads why the answer stopped, from a message or a stream's last delta.
func (a *answer) end(pieces []llm.Piece, from jsondoc.Value) []llm.Piece {
	o := a.outcome
	o.RawFinish, o.StopSequence = from.Get("stop_reason").Str(), from.Get("stop_sequence").Str()
	switch {
	case o.RawFinish == "refusal":
		o.Finish = llm.FinishRefusal
		return appendText(pieces, llm.PieceRefusal, from.Get("stop_details").Get("explanation").Bytes())
	case o.RawFinish == "max_tokens", o.RawFinish == "model_context_window_exceeded":
		o.Finish = llm.FinishLength
	case a.calls > 0:
		o.Finish = llm.FinishToolCalls
	default:
		o.Finish = llm.FinishStop
	}
	return pieces
}

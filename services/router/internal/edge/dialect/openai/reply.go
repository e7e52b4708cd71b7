package openai

import (
	"slices"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// textFields names the member of a message, or of a delta, for each kind of text.
var textFields = [llm.PieceOther + 1]string{llm.PieceText: "content", llm.PieceReasoning: "reasoning_content", llm.PieceRefusal: "refusal"}

func completionID(head *dialect.Head) string { return "chatcmpl-" + head.RequestID }

func finishReason(finish llm.Finish) string {
	switch finish {
	case llm.FinishToolCalls:
		return "tool_calls"
	case llm.FinishLength:
		return "length"
	case llm.FinishRefusal:
		return "content_filter"
	}
	return "stop"
}

// WriteReply implements [dialect.Endpoint].
func (Chat) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	e.ObjStart()
	Field(e, "id", completionID(head))
	Field(e, "object", "chat.completion")
	Count(e, "created", head.Started.Unix())
	Field(e, "model", head.Model)
	e.FieldStart("choices")
	e.ArrStart()
	e.ObjStart()
	Count(e, "index", 0)
	e.FieldStart("message")
	writeMessage(e, reply.Pieces)
	e.FieldStart("logprobs")
	e.Null()
	Field(e, "finish_reason", finishReason(reply.Finish))
	e.ObjEnd()
	e.ArrEnd()
	e.FieldStart("usage")
	WriteUsage(e, "prompt_tokens", "completion_tokens", &reply.Usage)
	e.ObjEnd()
}

func writeMessage(e *jx.Encoder, pieces []llm.Piece) {
	var (
		texts [len(textFields)][]byte
		calls []llm.Piece
	)
	for _, p := range pieces {
		switch {
		case p.Kind == llm.PieceToolCall && p.Name != "":
			p.Text = slices.Clip(p.Text)
			calls = append(calls, p)
		case p.Kind == llm.PieceToolCall:
			calls[p.Index].Text = append(calls[p.Index].Text, p.Text...)
		case texts[p.Kind] == nil:
			texts[p.Kind] = slices.Clip(p.Text)
		default:
			texts[p.Kind] = append(texts[p.Kind], p.Text...)
		}
	}
	e.ObjStart()
	Field(e, "role", "assistant")
	text, refusal := texts[llm.PieceText], texts[llm.PieceRefusal]
	textOrNull(e, "content", text, len(calls)+len(refusal) > 0)
	textOrNull(e, "refusal", refusal, true)
	if thought := texts[llm.PieceReasoning]; len(thought) > 0 {
		textOrNull(e, textFields[llm.PieceReasoning], thought, false)
	}
	if len(calls) > 0 {
		e.FieldStart("tool_calls")
		e.ArrStart()
		for i := range calls {
			writeCall(e, &calls[i])
		}
		e.ArrEnd()
	}
	e.ObjEnd()
}

func textOrNull(e *jx.Encoder, name string, text []byte, nullable bool) {
	if e.FieldStart(name); len(text) == 0 && nullable {
		e.Null()
	} else {
		e.ByteStr(text)
	}
}

func writeCall(e *jx.Encoder, call *llm.Piece) {
	e.ObjStart()
	Field(e, "id", call.ID)
	Field(e, "type", "function")
	e.FieldStart("function")
	e.ObjStart()
	Field(e, "name", call.Name)
	e.FieldStart("arguments")
	e.ByteStr(call.Text)
	e.ObjEnd()
	e.ObjEnd()
}

// WriteUsage writes the counts under an API's names for input and output tokens.
func WriteUsage(e *jx.Encoder, input, output string, u *llm.Usage) {
	e.ObjStart()
	Count(e, input, u.Input)
	Count(e, output, u.Output)
	Count(e, "total_tokens", u.Input+u.Output)
	e.FieldStart(input + "_details")
	e.ObjStart()
	Count(e, "cached_tokens", u.Cached)
	Count(e, "cache_write_tokens", u.CacheWrite)
	e.ObjEnd()
	e.FieldStart(output + "_details")
	e.ObjStart()
	Count(e, "reasoning_tokens", u.Reasoning)
	e.ObjEnd()
	e.ObjEnd()
}

package responses

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// A shape is how the API spells one kind of output item, and its events.
type shape struct {
	item, idPrefix string
	// list is the item's member that holds its one part, and position is the events'
	// name for the place in it. A call has no parts.
	list, position, part string
	// field holds the text.
	field                  string
	partEvents, textEvents string
}

var shapes = [llm.PieceOther + 1]shape{
	llm.PieceText: {item: "message", idPrefix: "msg_", list: "content", position: "content_index", part: "output_text",
		field: "text", partEvents: "response.content_part", textEvents: "response.output_text"},
	llm.PieceRefusal: {item: "message", idPrefix: "msg_", list: "content", position: "content_index", part: "refusal",
		field: "refusal", partEvents: "response.content_part", textEvents: "response.refusal"},
	llm.PieceReasoning: {item: "reasoning", idPrefix: "rs_", list: "summary", position: "summary_index", part: "summary_text",
		field: "text", partEvents: "response.reasoning_summary_part", textEvents: "response.reasoning_summary_text"},
	llm.PieceToolCall: {item: "function_call", idPrefix: "fc_", field: "arguments", textEvents: "response.function_call_arguments"},
}

// The statuses of an item and of a response.
const (
	inProgress = "in_progress"
	completed  = "completed"
	incomplete = "incomplete"
	failed     = "failed"
)

// An item is one entry of a response's output: a run of pieces of one kind, or a call.
type item struct {
	*shape
	kind         llm.PieceKind
	index        int
	id, status   string
	callID, name string
	text         []byte
}

func (it *item) write(e *jx.Encoder) {
	e.ObjStart()
	openai.Field(e, "id", it.id)
	openai.Field(e, "type", it.item)
	openai.Field(e, "status", it.status)
	switch it.kind {
	case llm.PieceToolCall:
		openai.Field(e, "call_id", it.callID)
		openai.Field(e, "name", it.name)
		it.writeText(e)
	case llm.PieceText, llm.PieceRefusal:
		openai.Field(e, "role", "assistant")
	}
	if it.list != "" {
		e.FieldStart(it.list)
		e.ArrStart()
		if len(it.text) > 0 {
			it.writePart(e)
		}
		e.ArrEnd()
	}
	e.ObjEnd()
}

func (it *item) writePart(e *jx.Encoder) {
	e.ObjStart()
	openai.Field(e, "type", it.part)
	it.writeText(e)
	if it.kind == llm.PieceText {
		raw(e, "annotations", "[]")
		raw(e, "logprobs", "[]")
	}
	e.ObjEnd()
}

func (it *item) writeText(e *jx.Encoder) {
	e.FieldStart(it.field)
	e.ByteStr(it.text)
}

func raw(e *jx.Encoder, name, json string) {
	e.FieldStart(name)
	e.RawStr(json)
}

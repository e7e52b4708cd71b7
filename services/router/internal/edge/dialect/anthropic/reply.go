package anthropic

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
)

// WriteReply implements [dialect.Endpoint].
func (Messages) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	var refusal []byte
	startMessage(e, head)
	e.ArrStart()
	for rest := reply.Pieces; len(rest) > 0; {
		var piece llm.Piece
		if piece, rest = nextBlock(rest); shown(head.Request, &piece) {
			writeBlock(e, &piece)
		}
		if piece.Kind == llm.PieceRefusal {
			refusal = piece.Text
		}
	}
	e.ArrEnd()
	writeStop(e, &reply.Outcome, refusal)
	writeUsage(e, &reply.Usage)
	e.ObjEnd()
}

// startMessage writes a message up to its content.
func startMessage(e *jx.Encoder, head *dialect.Head) {
	e.ObjStart()
	str(e, "id", "msg_"+head.RequestID)
	str(e, "type", "message")
	str(e, "role", "assistant")
	str(e, "model", head.Model)
	e.FieldStart("content")
}

// nextBlock joins neighbouring text, because many clients read only the first block.
func nextBlock(pieces []llm.Piece) (block llm.Piece, rest []llm.Piece) {
	block, rest = pieces[0], pieces[1:]
	block.Text = block.Text[:len(block.Text):len(block.Text)]
	for len(rest) > 0 && rest[0].Kind == block.Kind && block.Kind != llm.PieceToolCall && len(block.Signature) == 0 {
		block.Text, block.Signature, rest = append(block.Text, rest[0].Text...), rest[0].Signature, rest[1:]
	}
	return block, rest
}

// shown reports whether the caller gets the piece. One that did not ask for thinking
// may take the first block for the answer, and needs back only what Claude signed.
func shown(req *llm.Request, piece *llm.Piece) bool {
	if piece.Kind == llm.PieceReasoning {
		return req.Reasoning.Show || len(piece.Signature) > 0
	}
	return piece.Kind != llm.PieceOther
}

func writeBlock(e *jx.Encoder, piece *llm.Piece) {
	e.ObjStart()
	switch piece.Kind {
	case llm.PieceReasoning:
		str(e, "type", "thinking")
		text(e, "thinking", piece.Text)
		text(e, "signature", piece.Signature)
	case llm.PieceRedactedReasoning:
		str(e, "type", "redacted_thinking")
		text(e, "data", piece.Signature)
	case llm.PieceToolCall:
		str(e, "type", "tool_use")
		text(e, "id", piece.ID)
		text(e, "name", piece.Name)
		e.FieldStart("input")
		e.Raw(llm.ArgumentsObject(piece.Text))
	default:
		str(e, "type", "text")
		text(e, "text", piece.Text)
	}
	e.ObjEnd()
}

var stopReasons = [...]string{
	llm.FinishStop: "end_turn", llm.FinishToolCalls: "tool_use", llm.FinishLength: "max_tokens", llm.FinishRefusal: "refusal",
}

func writeStop(e *jx.Encoder, outcome *llm.Outcome, refusal []byte) {
	reason, sequence := stopReasons[outcome.Finish], ""
	if outcome.Finish == llm.FinishStop && outcome.StopSequence != "" {
		reason, sequence = "stop_sequence", outcome.StopSequence
	}
	strOrNull(e, "stop_reason", reason)
	strOrNull(e, "stop_sequence", sequence)
	e.FieldStart("stop_details")
	if outcome.Finish != llm.FinishRefusal {
		e.Null()
		return
	}
	e.ObjStart()
	str(e, "type", "refusal")
	strOrNull(e, "category", "")
	strOrNull(e, "explanation", string(refusal))
	e.ObjEnd()
}

// writeUsage takes the cached tokens out of the input, as Anthropic does.
func writeUsage(e *jx.Encoder, u *llm.Usage) {
	e.FieldStart("usage")
	e.ObjStart()
	number(e, "input_tokens", max(u.Input-u.Cached-u.CacheWrite, 0))
	number(e, "cache_creation_input_tokens", u.CacheWrite)
	number(e, "cache_read_input_tokens", u.Cached)
	number(e, "output_tokens", u.Output)
	if u.Reasoning > 0 {
		e.FieldStart("output_tokens_details")
		e.ObjStart()
		number(e, "thinking_tokens", u.Reasoning)
		e.ObjEnd()
	}
	e.ObjEnd()
}

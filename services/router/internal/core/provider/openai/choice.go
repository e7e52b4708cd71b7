package openai

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// mostChoices is the largest n that OpenAI allows.
const mostChoices = 128

// A choice is one of the answers in a reply, as far as it has come.
type choice struct {
	index   int
	calls   []toolCall
	started int // how many of the calls have been given out
	refused bool
	reason  string // the server's finish_reason

	// In a relayed stream: whether the role has been sent, and the server's own
	// closing chunk, if it can be relayed, with the finish reason that it gives.
	opened      bool
	closing     []byte
	closingWord string
}

// A reading gathers what one reply or chunk says, and how it must be mended.
type reading struct {
	relay, whole bool
	pieces       []llm.Piece
	patch        jsondoc.Patch
	// last is the string that the latest piece came from, if it is the only copy.
	last jsondoc.Value
}

func (r *reading) add(c *choice, kind llm.PieceKind, v jsondoc.Value) {
	if text := v.Bytes(); len(text) > 0 {
		r.pieces, r.last = append(r.pieces, llm.Piece{Kind: kind, Text: text, Choice: c.index}), v
	}
}

// message reads a whole reply's message, or a chunk's delta.
func (r *reading) message(c *choice, message jsondoc.Value) error {
	// Thinking comes first, wherever it is written. vLLM may write it twice.
	thought, again := message.Get("reasoning_content"), message.Get("reasoning")
	if !hasContent(thought) && again.Kind() == jsondoc.String {
		thought, again = again, jsondoc.Value{}
	}
	r.add(c, llm.PieceReasoning, thought)
	if bytes.Equal(thought.Raw(), again.Raw()) && hasContent(again) {
		r.last = jsondoc.Value{}
	} else {
		r.other(c, again)
	}
	var calls, legacyCall jsondoc.Value
	for name, v := range message.Members() {
		switch string(name) {
		case "role", "reasoning", "reasoning_content":
		case "content":
			r.content(c, v)
		case "refusal":
			r.add(c, llm.PieceRefusal, v)
			c.refused = c.refused || hasContent(v)
		case "tool_calls":
			calls = v
		case "function_call":
			legacyCall = v
		case "audio":
			r.other(c, v.Get("transcript"))
		default:
			r.other(c, v)
		}
	}
	if hasContent(legacyCall) {
		return r.legacyCall(c, legacyCall)
	}
	for _, call := range calls.Items() {
		if err := r.toolCall(c, call); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) content(c *choice, content jsondoc.Value) {
	if content.Kind() != jsondoc.Array {
		r.add(c, llm.PieceText, content)
		return
	}
	for _, part := range content.Items() {
		if part.Get("type").Is("text") {
			r.add(c, llm.PieceText, part.Get("text"))
		} else {
			r.other(c, part)
		}
	}
}

// other shows the safety exit what is relayed without being understood.
func (r *reading) other(c *choice, v jsondoc.Value) {
	switch {
	case !r.relay || !hasContent(v):
	case v.Kind() == jsondoc.String:
		r.add(c, llm.PieceOther, v)
	default:
		r.pieces, r.last = append(r.pieces, llm.Piece{Kind: llm.PieceOther, Text: v.Raw(), Choice: c.index}), jsondoc.Value{}
	}
}

// hasContent reports whether v is a string, list or object, and not an empty one.
func hasContent(v jsondoc.Value) bool {
	switch raw := v.Raw(); v.Kind() {
	case jsondoc.String:
		return len(raw) > 2
	case jsondoc.Array, jsondoc.Object:
		return len(bytes.TrimSpace(raw[1:len(raw)-1])) > 0
	}
	return false
}

// finish returns why the choice ended, and the finish_reason that says so to a caller.
func (c *choice) finish() (llm.Finish, string) {
	switch {
	case c.reason == "content_filter":
		return llm.FinishRefusal, c.reason
	case c.reason == "length" || c.reason == "max_tokens" || c.reason == "model_length":
		if c.refused {
			return llm.FinishRefusal, "length"
		}
		return llm.FinishLength, "length"
	case c.refused:
		return llm.FinishRefusal, "stop"
	case len(c.calls) == 0:
		return llm.FinishStop, "stop"
	case c.calls[0].legacy:
		return llm.FinishToolCalls, "function_call"
	}
	return llm.FinishToolCalls, "tool_calls"
}

// setReason records a finish_reason, and fails for one that means a broken answer.
func (c *choice) setReason(reason string) error {
	switch reason {
	case "error", "abort", "insufficient_system_resource":
		return &llm.Failure{Class: llm.Unavailable, Code: reason, Message: "the server gave up on the answer, with the finish reason " + reason}
	case "stop", "tool_calls":
		if finish, _ := c.finish(); finish == llm.FinishLength || c.reason == "content_filter" {
			return nil // a second, routine reason does not undo a cut or a block
		}
	}
	c.reason = reason
	return nil
}

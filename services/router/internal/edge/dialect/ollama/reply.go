package ollama

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// A writer writes the one shape that a whole reply and each line of a stream have.
type writer struct {
	head *dialect.Head
	// chat puts the content in a message. Generate has it at the top.
	chat bool
	// firstContent is zero for a reply that is not streamed.
	firstContent time.Time
}

// content is what one reply or line says.
type content struct {
	text, thinking []byte
	calls          []llm.Piece
}

func (c *content) add(piece *llm.Piece) {
	switch piece.Kind {
	case llm.PieceText, llm.PieceRefusal:
		c.text = append(c.text, piece.Text...)
	case llm.PieceReasoning:
		c.thinking = append(c.thinking, piece.Text...)
	case llm.PieceToolCall:
		if piece.Index == len(c.calls) {
			c.calls = append(c.calls, llm.Piece{ID: piece.ID, Name: piece.Name})
		}
		if piece.Index < len(c.calls) {
			c.calls[piece.Index].Text = append(c.calls[piece.Index].Text, piece.Text...)
		}
	}
}

// settle takes back the calls of a refused answer, which clients would run without
// looking at the reason.
func (c *content) settle(outcome *llm.Outcome) {
	if outcome.Finish == llm.FinishRefusal {
		c.calls = nil
	}
}

func (w *writer) whole(e *jx.Encoder, reply *llm.Reply) {
	var c content
	for i := range reply.Pieces {
		c.add(&reply.Pieces[i])
	}
	c.settle(&reply.Outcome)
	w.write(e, &c, &reply.Outcome)
}

// write writes a reply or a line, which is the last if it has an outcome.
func (w *writer) write(e *jx.Encoder, c *content, outcome *llm.Outcome) {
	now := time.Now()
	var stamp [len(time.RFC3339Nano)]byte
	e.ObjStart()
	openai.Field(e, "model", cmp.Or(w.head.Model, w.head.Request.Model))
	e.FieldStart("created_at")
	e.ByteStr(now.UTC().AppendFormat(stamp[:0], time.RFC3339Nano))
	if w.chat {
		e.FieldStart("message")
		e.ObjStart()
		openai.Field(e, "role", "assistant")
		c.write(e, "content")
		e.ObjEnd()
	} else {
		c.write(e, "response")
	}
	e.FieldStart("done")
	if e.Bool(outcome != nil); outcome != nil {
		w.ending(e, outcome, now)
	}
	e.ObjEnd()
}

func (c *content) write(e *jx.Encoder, textField string) {
	e.FieldStart(textField)
	e.ByteStr(c.text)
	if len(c.thinking) > 0 {
		e.FieldStart("thinking")
		e.ByteStr(c.thinking)
	}
	if len(c.calls) == 0 {
		return
	}
	e.FieldStart("tool_calls")
	e.ArrStart()
	for i, call := range c.calls {
		e.ObjStart()
		openai.Field(e, "id", call.ID)
		e.FieldStart("function")
		e.ObjStart()
		openai.Count(e, "index", i)
		openai.Field(e, "name", call.Name)
		e.FieldStart("arguments")
		e.Raw(oneLine(llm.ArgumentsObject(call.Text)))
		e.ObjEnd()
		e.ObjEnd()
	}
	e.ArrEnd()
}

// oneLine takes the line breaks out of valid JSON, where they can only be white
// space. Clients read even a whole reply line by line.
func oneLine(value []byte) []byte {
	return slices.DeleteFunc(bytes.Clone(value), func(c byte) bool { return c == '\n' || c == '\r' })
}

func (w *writer) ending(e *jx.Encoder, outcome *llm.Outcome, now time.Time) {
	openai.Field(e, "done_reason", doneReason(outcome))
	if outcome.Finish == llm.FinishNone {
		return
	}
	// Clients divide the counts by these times, so neither may be zero.
	total := max(now.Sub(w.head.Started), 2)
	var reading time.Duration
	if !w.firstContent.IsZero() {
		reading = w.firstContent.Sub(w.head.Started)
	}
	reading = min(max(reading, 1), total-1)
	openai.Count(e, "total_duration", total.Nanoseconds())
	openai.Count(e, "load_duration", 0)
	openai.Count(e, "prompt_eval_count", outcome.Usage.Input)
	if outcome.Usage.Cached > 0 {
		openai.Count(e, "prompt_eval_cached_count", outcome.Usage.Cached)
	}
	openai.Count(e, "prompt_eval_duration", reading.Nanoseconds())
	openai.Count(e, "eval_count", outcome.Usage.Output)
	openai.Count(e, "eval_duration", (total - reading).Nanoseconds())
}

func doneReason(outcome *llm.Outcome) string {
	switch {
	case outcome.RawFinish == "load":
		return "load"
	case outcome.Finish == llm.FinishLength:
		return "length"
	case outcome.Finish == llm.FinishRefusal:
		return "refusal" // Ollama has no word for it, and "stop" would pass it off as an answer
	}
	return "stop"
}

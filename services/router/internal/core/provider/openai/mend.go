package openai

import (
	"bytes"
	"fmt"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var null = []byte("null")

// mended returns the event as it came, or rewritten if the patch changes it.
func mended(patch *jsondoc.Patch, event provider.Event, root jsondoc.Value) []byte {
	if patch.Empty() {
		return event.Raw
	}
	var e jx.Encoder
	e.Grow(len(event.Raw) + 64)
	patch.Encode(&e, root)
	return appendEvent(nil, e.Bytes())
}

// appendEvent frames JSON, which may have been written on several lines, as one line.
func appendEvent(dst, data []byte) []byte {
	start := len(dst)
	dst = append(append(dst, "data: "...), data...)
	for i := start; i < len(dst); i++ {
		if dst[i] == '\n' || dst[i] == '\r' {
			dst[i] = ' '
		}
	}
	return append(dst, "\n\n"...)
}

func (d *decoder) mendEnvelope(patch *jsondoc.Patch, root jsondoc.Value) {
	setString(patch, root, "id", d.outcome.ID)
	setString(patch, root, "object", "chat.completion.chunk")
	patch.Remove(root.Get("error")) // the Go SDK fails on the key, even with null
}

// mend makes an entry of choices what accumulators expect. One that is sent now
// leaves its finish reason to the closing chunk.
func (c *choice) mend(patch *jsondoc.Patch, entry jsondoc.Value, sentNow bool) {
	if !entry.Get("index").Present() {
		patch.Set(entry, "index", []byte("0"))
	}
	if reason := entry.Get("finish_reason"); reason.Present() && sentNow {
		patch.Replace(reason, null)
	} else if reason.Present() {
		_, word := c.finish()
		setString(patch, entry, "finish_reason", word)
		c.closingWord = word
	}
	delta := entry.Get("delta")
	switch {
	case !delta.Present() && c.opened:
		patch.Set(entry, "delta", []byte("{}"))
	case !delta.Present():
		patch.Set(entry, "delta", []byte(`{"role":"assistant"}`))
	case c.opened:
		removeString(patch, delta.Get("role"))
	default:
		setString(patch, delta, "role", "assistant")
	}
	c.opened = true
	calls := delta.Get("tool_calls")
	if content := delta.Get("content"); hasContent(calls) && content.Is("") {
		patch.Remove(content)
	}
	if calls.Present() && (!hasContent(calls) || !sentNow || c.started == 0) {
		patch.Remove(calls)
	}
}

// takeUsage keeps the latest counts for a chunk of their own, and removes them from this one.
func (d *decoder) takeUsage(patch *jsondoc.Patch, event provider.Event, root jsondoc.Value, counted bool) {
	usage, choices := root.Get("usage"), root.Get("choices")
	switch u := d.outcome.Usage; {
	case !d.wantUsage || !counted:
	case !usage.Present():
		d.usage = d.appendChunk(d.usage[:0], `[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}`,
			u.Input, u.Output, u.Input+u.Output, u.Cached)
	case choices.Present() && !choices.First().Exists():
		d.usage = bytes.Clone(mended(patch, event, root))
	default:
		d.usage = d.appendChunk(d.usage[:0], `[],"usage":%s`, usage.Raw())
	}
	if usage.Present() {
		patch.Replace(usage, null)
	}
}

// appendClosing ends a choice: arguments for the calls that got none, then the finish reason.
func (d *decoder) appendClosing(dst []byte, c *choice, empty []*toolCall) []byte {
	for _, call := range empty {
		if call.legacy {
			dst = d.appendChunk(dst, `[{"index":%d,"delta":{"function_call":{"arguments":"{}"}},"finish_reason":null}]`, c.index)
			continue
		}
		dst = d.appendChunk(dst, `[{"index":%d,"delta":{"tool_calls":[{"index":%d,"function":{"arguments":"{}"}}]},"finish_reason":null}]`, c.index, call.index)
	}
	_, word := c.finish()
	if c.closing != nil && word == c.closingWord {
		return append(dst, c.closing...)
	}
	return d.appendChunk(dst, `[{"index":%d,"delta":{},"finish_reason":%q}]`, c.index, word)
}

// appendChunk adds a chunk of Signalbox's own, whose format starts at the value of choices.
func (d *decoder) appendChunk(dst []byte, format string, args ...any) []byte {
	data := fmt.Appendf(nil, `{"id":%s,"object":"chat.completion.chunk","created":%d,"model":%s,"choices":`,
		[]byte(jsondoc.Quote(d.outcome.ID)), d.created, []byte(jsondoc.Quote(d.outcome.Model)))
	return appendEvent(dst, append(fmt.Appendf(data, format, args...), '}'))
}

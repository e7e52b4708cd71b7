package anthropic

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// fitMessages mends what other providers' answers have left in a relayed history.
func (r *relay) fitMessages() {
	messages := r.body.Get("messages")
	turn, prefilled := 0, false
	for _, message := range messages.Items() {
		role, content := message.Get("role"), message.Get("content")
		if role.Is("system") && !r.model.takesSystemTurns() {
			r.system = append(r.system, rawBlocks(content)...)
			r.patch.Remove(message)
			continue
		}
		last := r.fitContent(content, turn)
		switch {
		case role.Is("user"):
			turn, prefilled = turn+1, false
			if !last.Exists() {
				r.patch.Replace(content, provider.NoMessage)
			}
		case !last.Exists():
			r.patch.Remove(message)
		case role.Is("assistant"):
			// A turn that a server tool paused ends otherwise, and is sent back as it is.
			prefilled = last.Kind() == jsondoc.String || last.Get("type").Is("text")
		}
	}
	if prefilled && !r.model.takesPrefill() {
		r.patch.Append(messages, userMessage(provider.CarryOn))
		r.Drop("prefill")
	} else if turn == 0 {
		r.patch.Append(messages, userMessage(provider.NoMessage))
	}
}

func userMessage(text jsondoc.Text) []byte {
	return slices.Concat([]byte(`{"role":"user","content":`), text, []byte("}"))
}

// fitContent returns the last of the content that is kept, if any is.
func (r *relay) fitContent(content jsondoc.Value, turn int) (last jsondoc.Value) {
	if content.Kind() == jsondoc.String {
		if blank(content.Text()) {
			return last
		}
		return content
	}
	for _, block := range content.Items() {
		if r.fitBlock(block, turn) {
			last = block
		} else {
			r.patch.Remove(block)
		}
	}
	return last
}

// fitBlock reports whether the block is to be kept.
func (r *relay) fitBlock(block jsondoc.Value, turn int) bool {
	switch kind := block.Get("type"); {
	case kind.Is("text"):
		return !blank(block.Get("text").Text())
	case kind.Is("thinking"):
		return r.keepThinking(block.Get("signature"))
	case kind.Is("redacted_thinking"):
		return r.keepThinking(block.Get("data"))
	case kind.Is("tool_use"):
		id := block.Get("id")
		given := id.Str()
		sent := r.ids.next(given)
		r.waiting.Add(llm.PortableID(given), turn, sent)
		r.rename(id, sent)
	case kind.Is("tool_result"):
		id := block.Get("tool_use_id")
		if sent, ok := r.waiting.Take(llm.PortableID(id.Str())); ok {
			r.rename(id, sent)
		}
	}
	return true
}

func (r *relay) keepThinking(signature jsondoc.Value) bool {
	if signature.Text().Empty() || r.call.DropThinking {
		r.Drop("messages.thinking")
		return false
	}
	return true
}

func (r *relay) rename(id jsondoc.Value, to string) {
	if !id.Is(to) {
		r.patch.Replace(id, jsondoc.Quote(to))
	}
}

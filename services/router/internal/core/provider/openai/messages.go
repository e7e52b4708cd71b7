package openai

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var blankLine = jsondoc.Quote("\n\n")

// A history writes turns in the order that the format demands: a call's results
// straight after it, and only then whatever else the user said.
type history struct {
	*writer
	// turn is the assistant's last. open counts, by id, its calls that have no result yet.
	turn []llm.Part
	open map[string]int
	// waiting is what the user has said, and what tools have shown, since that turn.
	waiting []llm.Part
	// notes is what the system has said since then.
	notes []llm.Part
}

func (w *writer) messages() {
	h := history{writer: w}
	w.List("messages")
	for i := range w.req.Messages {
		switch m := &w.req.Messages[i]; m.Role {
		case llm.System:
			h.system(m.Parts)
		case llm.Assistant:
			h.flush()
			h.assistant(m.Parts)
		case llm.User:
			h.user(m.Parts)
		}
	}
	h.flush()
	if w.mustMentionJSON() {
		w.E.Raw([]byte(answerInJSON))
	}
	w.E.ArrEnd()
}

func (h *history) system(parts []llm.Part) {
	if len(h.open) == 0 {
		h.said("system", parts)
	} else {
		h.notes = append(h.notes, parts...)
	}
}

func (h *history) user(parts []llm.Part) {
	if len(h.open) == 0 && !hasKind(parts, llm.PartToolResult) {
		h.said("user", parts)
		return
	}
	for i := range parts {
		switch p := &parts[i]; {
		case p.Kind != llm.PartToolResult:
			h.waiting = append(h.waiting, *p)
		case h.open[p.ID] > 0:
			h.result(p)
		default: // a result that answers no call would be refused as a tool message
			h.waiting = append(append(h.waiting, llm.Part{Text: provider.StrayResult(p.ID)}), p.Result...)
		}
	}
	if len(h.open) == 0 {
		h.flush()
	}
}

// flush ends a round of results. A call may not go without one.
func (h *history) flush() {
	for i := range h.turn {
		if call := &h.turn[i]; call.Kind == llm.PartToolCall && h.open[call.ID] > 0 {
			h.result(&llm.Part{ID: call.ID, Result: []llm.Part{{Text: provider.NoResult}}})
		}
	}
	if h.turn = nil; len(h.notes) > 0 {
		h.said("system", h.notes)
		h.notes = h.notes[:0]
	}
	if len(h.waiting) > 0 {
		h.said("user", h.waiting)
		h.waiting = h.waiting[:0]
	}
}

func (h *history) result(p *llm.Part) {
	if h.open[p.ID]--; h.open[p.ID] == 0 {
		delete(h.open, p.ID)
	}
	h.E.ObjStart()
	h.Str("role", "tool")
	h.Str("tool_call_id", llm.PortableID(p.ID))
	h.Text("content", provider.ResultText(p))
	h.E.ObjEnd()
	// Only a user's message may hold media.
	for _, part := range p.Result {
		if part.Media != nil {
			h.waiting = append(h.waiting, part)
		}
	}
}

func (h *history) assistant(parts []llm.Part) {
	if hasMedia(parts) {
		h.Refuse("an OpenAI-compatible server takes no image or file in an assistant's message")
	}
	h.turn = parts
	h.E.ObjStart()
	h.Str("role", "assistant")
	calls := hasKind(parts, llm.PartToolCall)
	if text := llm.JoinText(parts); text.Empty() && calls {
		h.Raw("content", null)
	} else {
		h.Text("content", text)
	}
	h.thinking(parts)
	if calls {
		h.calls(parts)
	}
	h.E.ObjEnd()
}

func (w *writer) thinking(parts []llm.Part) {
	var thoughts []jsondoc.Text
	for i := range parts {
		switch kind := parts[i].Kind; {
		case kind == llm.PartThinking && !w.model.own:
			thoughts = append(thoughts, parts[i].Text)
		case kind == llm.PartThinking || kind == llm.PartRedactedThinking:
			w.Drop("messages.thinking")
		}
	}
	if len(thoughts) > 0 {
		w.Text("reasoning_content", jsondoc.Join(blankLine, thoughts...))
	}
}

func (h *history) calls(parts []llm.Part) {
	if h.open == nil {
		h.open = make(map[string]int)
	}
	h.List("tool_calls")
	for i := range parts {
		p := &parts[i]
		if p.Kind != llm.PartToolCall {
			continue
		}
		h.open[p.ID]++
		h.begin("function")
		h.Str("name", p.Name)
		h.E.FieldStart("arguments")
		h.E.ByteStr(p.ArgumentsObject())
		h.E.ObjEnd()
		h.Str("id", llm.PortableID(p.ID))
		h.E.ObjEnd()
	}
	h.E.ArrEnd()
}

// said writes a system or user message. Plain text is one string, which every server takes.
func (w *writer) said(role string, parts []llm.Part) {
	w.E.ObjStart()
	defer w.E.ObjEnd()
	w.Str("role", role)
	if !hasMedia(parts) {
		w.Text("content", llm.JoinText(parts))
		return
	}
	w.List("content")
	for i := range parts {
		if p := &parts[i]; p.Media != nil {
			w.media(p.Kind, p.Media)
		} else if !p.Text.Empty() {
			w.E.ObjStart()
			w.Str("type", "text")
			w.Text("text", p.Text)
			w.E.ObjEnd()
		}
	}
	w.E.ArrEnd()
}

func (w *writer) media(kind llm.PartKind, media *llm.Media) {
	format, audio := strings.CutPrefix(media.Type, "audio/")
	switch {
	case kind == llm.PartImage && (!media.URL.Empty() || !media.Data.Empty()):
		w.begin("image_url")
		w.Text("url", media.AsURL())
	case media.Data.Empty():
		w.Refuse("an OpenAI-compatible server takes a file only when its data is in the request")
		return
	case audio:
		w.begin("input_audio")
		w.Text("data", media.Data)
		w.Str("format", strings.Replace(format, "mpeg", "mp3", 1))
	default:
		w.begin("file")
		if media.Name.Empty() {
			w.Str("filename", "document") // OpenAI requires one
		} else {
			w.Text("filename", media.Name)
		}
		w.Text("file_data", media.AsURL())
	}
	w.end()
}

func hasKind(parts []llm.Part, kind llm.PartKind) bool {
	for i := range parts {
		if parts[i].Kind == kind {
			return true
		}
	}
	return false
}

func hasMedia(parts []llm.Part) bool {
	return hasKind(parts, llm.PartImage) || hasKind(parts, llm.PartFile)
}

package openai

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var (
	blankLine = jsondoc.Quote("\n\n")
	// A tool message has no field that marks a failure.
	errorMark = jsondoc.Quote("Error: ")
)

// A history writes turns in the order that the format demands: a call's results
// straight after it, and only then whatever else the user said.
type history struct {
	*writer
	// open holds the ids of the last turn's calls that have no result yet.
	open map[string]bool
	// waiting is what the user has said, and what tools have shown, since that turn.
	waiting []llm.Part
}

func (w *writer) messages() {
	for _, p := range w.req.Parts() {
		if p.Cache != nil {
			w.drop("cache_control")
		}
	}
	h := history{writer: w}
	w.e.ArrStart()
	for i := range w.req.Messages {
		switch m := &w.req.Messages[i]; m.Role {
		case llm.System:
			h.said("system", m.Parts)
		case llm.Assistant:
			h.flush()
			h.assistant(m.Parts)
		case llm.User:
			h.user(m.Parts)
		}
	}
	h.flush()
	if w.mustMentionJSON() {
		w.e.Raw([]byte(answerInJSON))
	}
	w.e.ArrEnd()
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
		case h.open[p.ID]:
			delete(h.open, p.ID)
			h.result(p)
		default: // a result that answers no call would be refused as a tool message
			h.waiting = append(h.waiting, p.Result...)
		}
	}
	if len(h.open) == 0 {
		h.flush()
	}
}

func (h *history) flush() {
	if len(h.waiting) > 0 {
		h.said("user", h.waiting)
		h.waiting = h.waiting[:0]
	}
}

func (h *history) result(p *llm.Part) {
	text := llm.JoinText(p.Result)
	if p.IsError {
		text = jsondoc.Join(nil, errorMark, text)
	}
	h.e.ObjStart()
	h.str("role", "tool")
	h.str("tool_call_id", llm.PortableID(p.ID))
	h.text("content", text)
	h.e.ObjEnd()
	// Only a user's message may hold media.
	for _, part := range p.Result {
		if part.Media != nil {
			h.waiting = append(h.waiting, part)
		}
	}
}

func (h *history) assistant(parts []llm.Part) {
	if hasMedia(parts) {
		h.refuse("an OpenAI-compatible server takes no image or file in an assistant's message")
	}
	clear(h.open)
	h.e.ObjStart()
	h.str("role", "assistant")
	calls := hasKind(parts, llm.PartToolCall)
	if text := llm.JoinText(parts); text.Empty() && calls {
		h.raw("content", null)
	} else {
		h.text("content", text)
	}
	h.thinking(parts)
	if calls {
		h.calls(parts)
	}
	h.e.ObjEnd()
}

func (w *writer) thinking(parts []llm.Part) {
	var thoughts []jsondoc.Text
	for i := range parts {
		switch kind := parts[i].Kind; {
		case kind == llm.PartThinking && !w.model.own:
			thoughts = append(thoughts, parts[i].Text)
		case kind == llm.PartThinking || kind == llm.PartRedactedThinking:
			w.drop("messages.thinking")
		}
	}
	if len(thoughts) > 0 {
		w.text("reasoning_content", jsondoc.Join(blankLine, thoughts...))
	}
}

func (h *history) calls(parts []llm.Part) {
	if h.open == nil {
		h.open = make(map[string]bool)
	}
	h.e.FieldStart("tool_calls")
	h.e.ArrStart()
	for i := range parts {
		p := &parts[i]
		if p.Kind != llm.PartToolCall {
			continue
		}
		h.open[p.ID] = true
		h.begin("function")
		h.str("name", p.Name)
		h.e.FieldStart("arguments")
		h.e.ByteStr(p.ArgumentsObject())
		h.e.ObjEnd()
		h.str("id", llm.PortableID(p.ID))
		h.e.ObjEnd()
	}
	h.e.ArrEnd()
}

// said writes a system or user message. Plain text is one string, which every server takes.
func (w *writer) said(role string, parts []llm.Part) {
	w.e.ObjStart()
	defer w.e.ObjEnd()
	w.str("role", role)
	if !hasMedia(parts) {
		w.text("content", llm.JoinText(parts))
		return
	}
	w.e.FieldStart("content")
	w.e.ArrStart()
	for i := range parts {
		if p := &parts[i]; p.Media != nil {
			w.media(p.Kind, p.Media)
		} else if !p.Text.Empty() {
			w.e.ObjStart()
			w.str("type", "text")
			w.text("text", p.Text)
			w.e.ObjEnd()
		}
	}
	w.e.ArrEnd()
}

func (w *writer) media(kind llm.PartKind, media *llm.Media) {
	format, audio := strings.CutPrefix(media.Type, "audio/")
	switch {
	case kind == llm.PartImage && (!media.URL.Empty() || !media.Data.Empty()):
		w.begin("image_url")
		w.text("url", media.AsURL())
	case media.Data.Empty():
		w.refuse("an OpenAI-compatible server takes a file only when its data is in the request")
		return
	case audio:
		w.begin("input_audio")
		w.text("data", media.Data)
		w.str("format", strings.Replace(format, "mpeg", "mp3", 1))
	default:
		w.begin("file")
		if media.Name.Empty() {
			w.str("filename", "document") // OpenAI requires one
		} else {
			w.text("filename", media.Name)
		}
		w.text("file_data", media.AsURL())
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

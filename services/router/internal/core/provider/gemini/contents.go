package gemini

import (
	"cmp"
	"mime"
	"path"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// foreignCall is Google's documented signature for a call that Gemini did not make.
const foreignCall = "skip_thought_signature_validator"

func (w *writer) conversation(c *conversation) {
	if len(c.system) > 0 {
		w.E.FieldStart("systemInstruction")
		w.content("", c.system)
	}
	w.List("contents")
	for _, t := range c.turns {
		if t.model {
			w.content("model", t.parts)
		} else if len(t.parts) > 0 {
			w.content("user", t.parts)
		}
		if len(t.calls) > 0 {
			w.results(t.calls)
		}
	}
	w.E.ArrEnd()
}

func (w *writer) content(role string, parts []*llm.Part) {
	w.E.ObjStart()
	if role != "" {
		w.Str("role", role)
	}
	w.List("parts")
	firstCall := true
	for _, part := range parts {
		switch part.Kind {
		case llm.PartToolCall:
			w.callPart(part, firstCall)
			firstCall = false
		case llm.PartImage, llm.PartFile:
			w.mediaPart(part)
		default:
			w.textPart(part.Text)
		}
	}
	w.E.ArrEnd()
	w.E.ObjEnd()
}

func (w *writer) textPart(text jsondoc.Text) {
	w.E.ObjStart()
	w.Text("text", text)
	w.E.ObjEnd()
}

// callPart writes a call. Gemini demands a signature on the first of each turn.
func (w *writer) callPart(call *llm.Part, first bool) {
	id, signature := llm.OpenID(call.ID, llm.WireGemini)
	w.E.ObjStart()
	w.Object("functionCall")
	w.identify(id, call.Name)
	w.Raw("args", call.ArgumentsObject())
	w.E.ObjEnd()
	if len(signature) > 0 && !w.call.DropThinking {
		w.Text("thoughtSignature", jsondoc.Quote(signature))
	} else if first {
		w.Str("thoughtSignature", foreignCall)
	}
	w.E.ObjEnd()
}

func (w *writer) identify(id, name string) {
	if id != "" {
		w.Text("id", jsondoc.Quote(id))
	}
	w.Str("name", toolName(name))
}

// results writes the turn that answers calls: in their order, and with nothing else in it.
func (w *writer) results(calls []*exchange) {
	w.E.ObjStart()
	w.Str("role", "user")
	w.List("parts")
	for _, x := range calls {
		id, _ := llm.OpenID(x.call.ID, llm.WireNative)
		w.E.ObjStart()
		w.Object("functionResponse")
		w.identify(id, x.call.Name)
		w.Object("response")
		switch {
		case x.result == nil:
			w.Text("error", provider.NoResult)
		case x.result.IsError:
			w.Text("error", llm.JoinText(x.result.Result))
		default:
			w.Text("output", llm.JoinText(x.result.Result))
		}
		w.E.ObjEnd()
		w.E.ObjEnd()
		w.E.ObjEnd()
	}
	w.E.ArrEnd()
	w.E.ObjEnd()
}

func (w *writer) mediaPart(part *llm.Part) {
	w.E.ObjStart()
	if media := part.Media; !media.Data.Empty() {
		w.Object("inlineData")
		w.Text("data", media.Data)
	} else {
		if media.URL.Empty() {
			w.Refuse("Gemini cannot read a file that another vendor holds")
		}
		w.Object("fileData")
		w.Text("fileUri", media.URL)
	}
	w.Text("mimeType", jsondoc.Quote(mediaType(part)))
	w.E.ObjEnd()
	w.E.ObjEnd()
}

// mediaType guesses from a name where the caller's format has no type, since Gemini needs one.
func mediaType(part *llm.Part) string {
	if part.Media.Type != "" {
		return part.Media.Type
	}
	name, _, _ := strings.Cut(cmp.Or(part.Media.Name.String(), part.Media.URL.String()), "?")
	if guess, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";"); guess != "" {
		return guess
	}
	if part.Kind == llm.PartImage {
		return "image/jpeg"
	}
	return "application/pdf"
}

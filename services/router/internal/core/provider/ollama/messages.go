package ollama

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func (w *writer) messages() {
	w.List("messages")
	rest := w.req.Messages
	if w.call.ForcesTool() {
		// Templates show the tools only if the user or a tool spoke last, so this goes first.
		var system []llm.Part
		for ; len(rest) > 0 && rest[0].Role == llm.System; rest = rest[1:] {
			system = append(system, rest[0].Parts...)
		}
		w.plain("system", append(system, llm.Part{Text: provider.MustCall(w.req.ToolChoice.Name)}))
	}
	var names provider.Waiting[string]
	for i := range rest {
		switch m := &rest[i]; m.Role {
		case llm.System:
			w.plain("system", m.Parts)
		case llm.Assistant:
			w.assistant(m.Parts, i, &names)
		default:
			w.user(m.Parts, &names)
		}
	}
	w.E.ArrEnd()
}

func (w *writer) plain(role string, parts []llm.Part) {
	w.open(role, llm.JoinText(parts), parts)
	w.E.ObjEnd()
}

// open begins a message, with the images among parts.
func (w *writer) open(role string, content jsondoc.Text, parts []llm.Part) {
	w.E.ObjStart()
	w.Str("role", role)
	w.Text("content", content)
	var images []jsondoc.Text
	for i := range parts {
		switch part := &parts[i]; {
		case part.Kind == llm.PartFile:
			w.Refuse("Ollama takes images, and no other files")
		case part.Kind != llm.PartImage:
		case part.Media.Data.Empty():
			w.Refuse("Ollama takes an image as base64 data, and cannot fetch one from a URL")
		default:
			images = append(images, part.Media.Data)
		}
	}
	w.Texts("images", images)
}

func (w *writer) user(parts []llm.Part, names *provider.Waiting[string]) {
	results := 0
	for i := range parts {
		if parts[i].Kind == llm.PartToolResult {
			w.result(&parts[i], names)
			results++
		}
	}
	if results == 0 || results < len(parts) {
		w.plain("user", parts)
	}
}

func (w *writer) result(part *llm.Part, names *provider.Waiting[string]) {
	w.open("tool", provider.ResultText(part), part.Result)
	id := llm.PortableID(part.ID)
	if name, called := names.Take(id); called {
		w.Str("tool_name", name)
	} else if part.Name != "" {
		w.Str("tool_name", part.Name)
	}
	w.Str("tool_call_id", id)
	w.E.ObjEnd()
}

func (w *writer) assistant(parts []llm.Part, turn int, names *provider.Waiting[string]) {
	w.open("assistant", llm.JoinText(parts), parts)
	var thoughts []jsondoc.Text
	for i := range parts {
		if part := &parts[i]; part.Kind == llm.PartRedactedThinking {
			w.Drop("redacted_thinking")
		} else if part.Kind == llm.PartThinking && !part.Text.Empty() {
			thoughts = append(thoughts, part.Text)
		}
	}
	if thoughts != nil {
		w.Text("thinking", jsondoc.Join(jsondoc.Text(`"\n\n"`), thoughts...))
	}
	if slices.ContainsFunc(parts, func(p llm.Part) bool { return p.Kind == llm.PartToolCall }) {
		w.calls(parts, turn, names)
	}
	w.E.ObjEnd()
}

func (w *writer) calls(parts []llm.Part, turn int, names *provider.Waiting[string]) {
	w.List("tool_calls")
	for i := range parts {
		if part := &parts[i]; part.Kind == llm.PartToolCall {
			id := llm.PortableID(part.ID)
			names.Add(id, turn, part.Name)
			w.E.ObjStart()
			w.Str("id", id)
			w.Object("function")
			w.Str("name", part.Name)
			w.Raw("arguments", part.ArgumentsObject())
			w.E.ObjEnd()
			w.E.ObjEnd()
		}
	}
	w.E.ArrEnd()
}

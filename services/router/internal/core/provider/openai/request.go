package openai

import (
	"bytes"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	withUsage    = `{"include_usage":true}`
	answerInJSON = `{"role":"system","content":"Answer with one JSON object."}`
)

// translate writes the request from its neutral form.
func (w *writer) translate() {
	w.DropCacheMarks(w.req)
	w.E.ObjStart()
	w.Str("model", w.call.Name)
	w.messages()
	w.tools()
	w.format()
	w.sampling()
	w.stop()
	w.reasoning()
	if w.model.newCap {
		w.Limit("max_completion_tokens", w.call.MaxTokens)
	} else {
		w.Limit("max_tokens", w.call.MaxTokens)
	}
	if w.req.Stream {
		w.Raw("stream", []byte("true"))
		w.Raw("stream_options", []byte(withUsage))
	}
	w.E.ObjEnd()
}

// begin opens {"type":kind,kind:{, the shape of tools, formats and media. end closes it.
func (w *writer) begin(kind string) {
	w.E.ObjStart()
	w.Str("type", kind)
	w.Object(kind)
}

func (w *writer) end() {
	w.E.ObjEnd()
	w.E.ObjEnd()
}

func (w *writer) sampling() {
	s := &w.req.Sampling
	w.tune("temperature", s.Temperature, w.call.Temperature())
	w.tune("top_p", s.TopP, s.TopP)
	w.tune("top_k", s.TopK, s.TopK)
	w.tune("seed", s.Seed, s.Seed)
	w.tune("frequency_penalty", s.FrequencyPenalty, s.FrequencyPenalty)
	w.tune("presence_penalty", s.PresencePenalty, s.PresencePenalty)
}

func (w *writer) tune(name string, asked, send []byte) {
	switch {
	case send == nil:
	case w.model.takes(name):
		w.Raw(name, send)
	case asked != nil:
		w.Drop(name)
	}
}

func (w *writer) stop() {
	stops := w.req.Stop
	switch {
	case len(stops) == 0:
		return
	case !w.model.takes("stop"):
		w.Drop("stop")
		return
	case w.model.own && len(stops) > mostStops:
		w.Drop("stop")
		stops = stops[:mostStops]
	}
	w.Texts("stop", stops)
}

func (w *writer) reasoning() {
	if !w.model.own && w.req.Reasoning.Effort == llm.EffortNone {
		w.Raw("chat_template_kwargs", []byte(`{"enable_thinking":false}`))
	} else if word := w.effort(); word != "" {
		w.Str("reasoning_effort", word)
	}
}

func (w *writer) tools() {
	if len(w.req.Tools) == 0 {
		return
	}
	w.List("tools")
	for i := range w.req.Tools {
		w.tool(&w.req.Tools[i])
	}
	w.E.ArrEnd()
	choice := w.req.ToolChoice
	switch {
	case choice.Mode == llm.ToolsNone:
		w.Str("tool_choice", "none")
	case choice.Mode == llm.ToolsRequired && choice.Name == "":
		w.Str("tool_choice", "required")
	case choice.Mode == llm.ToolsRequired:
		w.E.FieldStart("tool_choice")
		w.begin("function")
		w.Str("name", choice.Name)
		w.end()
	}
	if choice.Serial {
		w.Raw("parallel_tool_calls", []byte("false"))
	}
}

func (w *writer) tool(tool *llm.Tool) {
	if w.model.own && !validName(tool.Name) {
		w.Refuse("the tool name %.80q is not 1 to 64 letters, digits, _ and -, as OpenAI requires", tool.Name)
	}
	w.begin("function")
	w.Str("name", tool.Name)
	if !tool.Description.Empty() {
		w.Text("description", tool.Description)
	}
	schema := tool.Schema
	if schema == nil {
		schema = []byte(`{"type":"object","properties":{},"additionalProperties":false}`)
	}
	w.Raw("parameters", schema)
	w.strict(tool.Strict, schema, "tools.strict")
	w.end()
}

func validName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && len(name) <= 64 && strings.TrimLeft(name, allowed) == ""
}

func (w *writer) format() {
	format := &w.req.Format
	if format.Schema == nil {
		if format.JSON {
			w.Raw("response_format", []byte(`{"type":"json_object"}`))
		}
		return
	}
	w.E.FieldStart("response_format")
	w.begin("json_schema")
	if validName(format.Name) {
		w.Str("name", format.Name)
	} else {
		w.Str("name", "response")
	}
	w.Raw("schema", format.Schema)
	w.strict(format.Strict, format.Schema, "response_format.strict")
	w.end()
}

// strict asks for exact adherence, unless OpenAI would refuse the schema for it:
// other vendors' strict schemas may have optional properties.
func (w *writer) strict(asked bool, schema []byte, field string) {
	if !asked {
		return
	}
	if w.model.own {
		var doc jsondoc.Doc
		if doc.Parse(schema) != nil || !closed(doc.Root()) {
			w.Drop(field)
			return
		}
	}
	w.Raw("strict", []byte("true"))
}

// mustMentionJSON reports whether OpenAI would refuse JSON mode because no message has the word.
func (w *writer) mustMentionJSON() bool {
	if !w.model.own || !w.req.Format.JSON || w.req.Format.Schema != nil {
		return false
	}
	for _, p := range w.req.Parts() {
		if text := p.Text.Escaped(); p.Kind == llm.PartText && (bytes.Contains(text, []byte("JSON")) || bytes.Contains(text, []byte("json"))) {
			return false
		}
	}
	return true
}

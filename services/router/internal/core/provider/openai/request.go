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
	e := w.e
	e.ObjStart()
	w.str("model", w.call.Name)
	e.FieldStart("messages")
	w.messages()
	w.tools()
	w.format()
	w.sampling()
	w.stop()
	w.reasoning()
	if w.call.MaxTokens > 0 {
		if w.model.newCap {
			e.FieldStart("max_completion_tokens")
		} else {
			e.FieldStart("max_tokens")
		}
		e.Int(w.call.MaxTokens)
	}
	if w.req.Stream {
		w.raw("stream", []byte("true"))
		w.raw("stream_options", []byte(withUsage))
	}
	e.ObjEnd()
}

func (w *writer) str(name, value string) {
	w.e.FieldStart(name)
	w.e.Str(value)
}

func (w *writer) text(name string, value jsondoc.Text) {
	w.e.FieldStart(name)
	value.Encode(w.e)
}

func (w *writer) raw(name string, value []byte) {
	w.e.FieldStart(name)
	w.e.Raw(value)
}

// begin opens {"type":kind,kind:{, the shape of tools, formats and media. end closes it.
func (w *writer) begin(kind string) {
	w.e.ObjStart()
	w.str("type", kind)
	w.e.FieldStart(kind)
	w.e.ObjStart()
}

func (w *writer) end() {
	w.e.ObjEnd()
	w.e.ObjEnd()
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
		w.raw(name, send)
	case asked != nil:
		w.drop(name)
	}
}

func (w *writer) stop() {
	stops := w.req.Stop
	switch {
	case len(stops) == 0:
		return
	case !w.model.takes("stop"):
		w.drop("stop")
		return
	case w.model.own && len(stops) > mostStops:
		w.drop("stop")
		stops = stops[:mostStops]
	}
	w.e.FieldStart("stop")
	w.e.ArrStart()
	for _, stop := range stops {
		stop.Encode(w.e)
	}
	w.e.ArrEnd()
}

func (w *writer) reasoning() {
	if !w.model.own && w.req.Reasoning.Effort == llm.EffortNone {
		w.raw("chat_template_kwargs", []byte(`{"enable_thinking":false}`))
	} else if word := w.effort(); word != "" {
		w.str("reasoning_effort", word)
	}
}

func (w *writer) tools() {
	if len(w.req.Tools) == 0 {
		return
	}
	w.e.FieldStart("tools")
	w.e.ArrStart()
	for i := range w.req.Tools {
		w.tool(&w.req.Tools[i])
	}
	w.e.ArrEnd()
	choice := w.req.ToolChoice
	switch {
	case choice.Mode == llm.ToolsNone:
		w.str("tool_choice", "none")
	case choice.Mode == llm.ToolsRequired && choice.Name == "":
		w.str("tool_choice", "required")
	case choice.Mode == llm.ToolsRequired:
		w.e.FieldStart("tool_choice")
		w.begin("function")
		w.str("name", choice.Name)
		w.end()
	}
	if choice.Serial {
		w.raw("parallel_tool_calls", []byte("false"))
	}
}

func (w *writer) tool(tool *llm.Tool) {
	if w.model.own && !validName(tool.Name) {
		w.refuse("the tool name %.80q is not 1 to 64 letters, digits, _ and -, as OpenAI requires", tool.Name)
	}
	if tool.Cache != nil {
		w.drop("cache_control")
	}
	w.begin("function")
	w.str("name", tool.Name)
	if !tool.Description.Empty() {
		w.text("description", tool.Description)
	}
	schema := tool.Schema
	if schema == nil {
		schema = []byte(`{"type":"object","properties":{},"additionalProperties":false}`)
	}
	w.raw("parameters", schema)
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
			w.raw("response_format", []byte(`{"type":"json_object"}`))
		}
		return
	}
	w.e.FieldStart("response_format")
	w.begin("json_schema")
	if validName(format.Name) {
		w.str("name", format.Name)
	} else {
		w.str("name", "response")
	}
	w.raw("schema", format.Schema)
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
			w.drop(field)
			return
		}
	}
	w.raw("strict", []byte("true"))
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

package openai

import (
	"slices"
	"strconv"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A reader gives all messages their parts from one array, as long as that has room.
type reader struct {
	src   *llm.Source
	parts []llm.Part // those of the message being read
}

// reserved bounds what is allocated for a list before its entries have been checked.
const reserved = 1024

func readMessages(req *llm.Request) {
	list := req.Source.Messages
	count := min(list.Len(), reserved)
	if count == 0 {
		list.Fail("must hold at least one message")
	}
	req.Messages = make([]llm.Message, 0, count)
	r := reader{src: &req.Source, parts: make([]llm.Part, 0, count)}
	for i, message := range list.Items() {
		if cap(r.parts) == 0 {
			r.parts = make([]llm.Part, 0, count)
		}
		role, ok := r.message(message, i)
		if !ok {
			return
		}
		req.Messages = append(req.Messages, llm.Message{Role: role, Parts: r.take(), Index: i})
	}
}

func (r *reader) take() []llm.Part {
	parts := slices.Clip(r.parts)
	r.parts = r.parts[len(parts):]
	return parts
}

// A message holds the members of one entry of messages.
type message struct {
	role, content, refusal, thought, calls, legacyCall, name, cache jsondoc.Value
}

func (r *reader) members(entry jsondoc.Value) (m message) {
	for name, v := range entry.Members() {
		switch string(name) {
		case "role":
			m.role = v
		case "content":
			m.content = v
		case "refusal":
			m.refusal = v
		case "reasoning_content", "reasoning":
			if v.Kind() == jsondoc.String && !v.Is("") {
				m.thought = v
			}
		case "tool_calls":
			m.calls = v
		case "function_call":
			m.legacyCall = v
		case "name":
			m.name = v
		case "cache_control":
			m.cache = v
		case "tool_call_id":
		case "audio", "images":
			if SaysSomething(v) {
				r.src.Opaque = true
				Untranslatable(r.src, "the field "+string(name)+" in a message", jsondoc.Value{})
			}
		default:
			Unmap(r.src, "messages.", name, v)
		}
	}
	return m
}

func (r *reader) message(entry jsondoc.Value, index int) (role llm.Role, ok bool) {
	m := r.members(entry)
	switch string(m.role.Bytes()) {
	case "system", "developer":
		role = llm.System
		fallthrough
	case "user":
		if !m.content.Present() {
			entry.Require("content")
			return role, false
		}
		r.content(m.content)
	case "assistant":
		role = llm.Assistant
		r.assistant(&m, index)
	case "tool":
		r.result(&m, ReadName(entry, "tool_call_id"))
	case "function":
		Untranslatable(r.src, "the role function, which tool has replaced", jsondoc.Value{})
		r.result(&m, legacyID(index-1))
	default:
		entry.Require("role").Fail("must be system, developer, user, assistant or tool")
		return role, false
	}
	if role != llm.Assistant && SaysSomething(m.calls) {
		m.calls.Fail("belongs in an assistant's message")
	}
	Unmap(r.src, "messages.", []byte("name"), m.name)
	if m.cache.Present() && len(r.parts) > 0 {
		r.parts[len(r.parts)-1].Cache = m.cache.RawOf(jsondoc.Object)
	}
	return role, true
}

func legacyID(index int) string { return "call_" + strconv.Itoa(index) }

func (r *reader) result(m *message, id string) {
	r.content(m.content)
	result := llm.Part{Kind: llm.PartToolResult, ID: id, Name: m.name.Str(), Result: r.take()}
	// A mark belongs on the result as a whole.
	for i := range result.Result {
		if part := &result.Result[i]; part.Cache != nil {
			result.Cache, part.Cache = part.Cache, nil
		}
	}
	r.parts, m.name = append(r.parts, result), jsondoc.Value{}
}

func (r *reader) assistant(m *message, index int) {
	if m.thought.Present() {
		r.parts = append(r.parts, llm.Part{Kind: llm.PartThinking, Text: m.thought.Text()})
	}
	r.content(m.content)
	r.text(m.refusal)
	for _, call := range m.calls.Items() {
		if custom := call.Get("custom"); custom.Present() && !call.Get("type").Is("function") {
			Untranslatable(r.src, "the call of a custom tool", jsondoc.Value{})
			r.call(ReadName(call, "id"), custom, "input")
		} else {
			r.call(ReadName(call, "id"), call.Require("function"), "arguments")
		}
	}
	// Clients that copy a reply back send an empty one.
	if !m.legacyCall.Get("name").Text().Empty() {
		Untranslatable(r.src, "the field function_call, which tool_calls has replaced", jsondoc.Value{})
		r.call(legacyID(index), m.legacyCall, "arguments")
	}
}

func (r *reader) call(id string, function jsondoc.Value, field string) {
	r.parts = append(r.parts, llm.Part{Kind: llm.PartToolCall, ID: id, Name: ReadName(function, "name"), Arguments: ReadArguments(function.Get(field))})
}

// ReadArguments reads a call's arguments, which some clients send as an object.
func ReadArguments(v jsondoc.Value) []byte {
	if v.Kind() == jsondoc.Object {
		return v.Raw()
	}
	return v.Bytes()
}

func (r *reader) text(v jsondoc.Value) {
	if text := v.Text(); !text.Empty() {
		r.parts = append(r.parts, llm.Part{Text: text})
	}
}

func (r *reader) content(content jsondoc.Value) {
	switch content.Kind() {
	case jsondoc.String, jsondoc.Null:
		r.text(content)
	case jsondoc.Array:
		for _, part := range content.Items() {
			r.part(part)
		}
	default:
		content.Fail("must be a string or a list of parts, not %v", content.Kind())
	}
}

func (r *reader) part(part jsondoc.Value) {
	kind := part.Require("type")
	switch string(kind.Bytes()) {
	case "text":
		r.text(part.Require("text"))
	case "refusal":
		r.text(part.Require("refusal"))
	case "image_url":
		url, detail := part.Require("image_url"), jsondoc.Value{}
		if url.Kind() == jsondoc.Object {
			url, detail = url.Require("url"), url.Get("detail")
		}
		if url.Is("") {
			url.Fail("must not be empty")
		}
		r.parts = append(r.parts, ReadImage(url, detail, r.src))
	case "input_audio":
		audio := part.Require("input_audio")
		format := strings.Replace(ReadName(audio, "format"), "mp3", "mpeg", 1)
		r.parts = append(r.parts, llm.Part{Kind: llm.PartFile, Media: &llm.Media{Type: "audio/" + format, Data: audio.Require("data").Text()}})
	case "file":
		r.parts = append(r.parts, ReadFile(part.Require("file"), r.src))
	default:
		r.src.Opaque = true
		Untranslatable(r.src, "content", kind)
		return
	}
	for name, v := range part.Members() {
		switch {
		case string(name) == "type" || string(name) == string(kind.Bytes()) || !SaysSomething(v):
		case string(name) == "cache_control" && len(r.parts) > 0:
			r.parts[len(r.parts)-1].Cache = v.RawOf(jsondoc.Object)
		default:
			// vLLM goes by a part's fields and not always by its type.
			r.src.Opaque = r.src.Opaque || namesMedia(name)
			Unmap(r.src, "messages.content.", name, v)
		}
	}
}

func namesMedia(name []byte) bool {
	lower := strings.ToLower(string(name))
	return slices.ContainsFunc([]string{"image", "audio", "video", "file"}, func(word string) bool { return strings.Contains(lower, word) })
}

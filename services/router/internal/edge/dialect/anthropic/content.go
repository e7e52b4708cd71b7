package anthropic

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const inContent = "messages.content."

func (r reader) conversation(system, messages jsondoc.Value) {
	n := messages.Len()
	if n == 0 {
		messages.Fail("must hold at least one message")
	}
	r.Messages = make([]llm.Message, 0, n+1)
	// Messages share one array of parts, of which most have one.
	parts := make([]llm.Part, 0, n+1)
	add := func(role llm.Role, index int, content jsondoc.Value) {
		first := len(parts)
		parts = r.content(parts, role, content)
		r.Messages = append(r.Messages, llm.Message{Role: role, Index: index, Parts: parts[first:len(parts):len(parts)]})
	}
	if system.Present() {
		if add(llm.System, -1, system); len(parts) == 0 {
			r.Messages = r.Messages[:0]
		}
	}
	for i, message := range messages.Items() {
		r.unmapRest("messages.", message, "role", "content")
		add(roleOf(message.Require("role")), i, message.Require("content"))
	}
}

func roleOf(role jsondoc.Value) llm.Role {
	switch string(role.Bytes()) {
	case "assistant":
		return llm.Assistant
	case "system":
		return llm.System
	case "user":
	default:
		role.Fail(`must be "user", "assistant" or "system"`)
	}
	return llm.User
}

// content reads a string or a list of blocks.
func (r reader) content(parts []llm.Part, role llm.Role, content jsondoc.Value) []llm.Part {
	for _, block := range blocksOf(content).Items() {
		first := len(parts)
		if parts = r.block(parts, role, block); len(parts) > first {
			parts[len(parts)-1].Cache = cacheMark(block)
		}
	}
	return llm.AppendText(parts, llm.PartText, stringOf(content))
}

func blocksOf(content jsondoc.Value) jsondoc.Value {
	switch content.Kind() {
	case jsondoc.Array:
		return content
	case jsondoc.String, jsondoc.Null:
	default:
		content.Fail("must be a string or a list of blocks, not %v", content.Kind())
	}
	return jsondoc.Value{}
}

func stringOf(content jsondoc.Value) jsondoc.Text {
	if content.Kind() != jsondoc.String {
		return nil
	}
	return content.Text()
}

func (r reader) block(parts []llm.Part, role llm.Role, block jsondoc.Value) []llm.Part {
	kind := block.Require("type")
	only := func(owner llm.Role, whose string) {
		if role != owner {
			kind.Fail("%s belongs in a message of the %s", kind.Raw(), whose)
		}
	}
	switch string(kind.Bytes()) {
	case "tool_use":
		only(llm.Assistant, "assistant")
		r.unmapRest(inContent, block, "type", "id", "name", "input", "cache_control", "caller")
		return append(parts, toolCall(block))
	case "tool_result":
		only(llm.User, "user")
		r.unmapRest(inContent, block, "type", "tool_use_id", "content", "is_error", "cache_control")
		return append(parts, llm.Part{
			Kind: llm.PartToolResult, ID: word(block, "tool_use_id"),
			IsError: block.Get("is_error").Bool(), Result: r.nested(nil, llm.User, block.Get("content")),
		})
	case "thinking":
		only(llm.Assistant, "assistant")
		return append(parts, llm.Part{Kind: llm.PartThinking, Text: block.Get("thinking").Text(), Signature: signature(block.Get("signature"))})
	case "redacted_thinking":
		only(llm.Assistant, "assistant")
		return append(parts, llm.Part{Kind: llm.PartRedactedThinking, Signature: signature(block.Get("data"))})
	}
	return r.material(parts, role, block)
}

func toolCall(block jsondoc.Value) llm.Part {
	return llm.Part{Kind: llm.PartToolCall, ID: word(block, "id"), Name: word(block, "name"), Arguments: block.Get("input").RawOf(jsondoc.Object)}
}

func signature(value jsondoc.Value) jsondoc.Text {
	if value.Text().Empty() {
		return nil
	}
	return value.Text()
}

// nested reads the content of a tool result, a document or a search result.
func (r reader) nested(parts []llm.Part, role llm.Role, content jsondoc.Value) []llm.Part {
	for _, block := range blocksOf(content).Items() {
		parts = r.material(parts, role, block)
	}
	return llm.AppendText(parts, llm.PartText, stringOf(content))
}

// material reads a block that may stand inside another.
func (r reader) material(parts []llm.Part, role llm.Role, block jsondoc.Value) []llm.Part {
	switch kind := block.Require("type").Bytes(); string(kind) {
	case "text":
		r.unmapRest(inContent, block, "type", "text", "cache_control")
		return llm.AppendText(parts, llm.PartText, block.Require("text").Text())
	case "image":
		r.unmapRest(inContent, block, "type", "source", "cache_control")
		return append(parts, llm.Part{Kind: llm.PartImage, Media: r.media(role, block)})
	case "document":
		r.unmapRest(inContent, block, "type", "source", "title", "context", "cache_control")
		return r.document(llm.AppendText(parts, llm.PartText, block.Get("context").Text()), role, block)
	case "search_result":
		r.unmapRest(inContent, block, "type", "source", "title", "content", "cache_control")
		heading := jsondoc.Join(jsondoc.Text(`"\n"`), block.Get("title").Text(), block.Get("source").Text())
		return r.nested(llm.AppendText(parts, llm.PartText, heading), role, block.Get("content"))
	default:
		r.onlyClaude("a content block of type %.64q", kind)
		r.Source.Opaque = r.Source.Opaque || holdsMedia(block)
		// The privacy check asks of every call, a server's too, whether it read logs.
		if role == llm.Assistant && bytes.HasSuffix(kind, []byte("_tool_use")) {
			return append(parts, toolCall(block))
		}
		return parts
	}
}

// document reads a file, or text, which every model can take and the scan can read.
func (r reader) document(parts []llm.Part, role llm.Role, block jsondoc.Value) []llm.Part {
	source, title := block.Require("source"), block.Get("title").Text()
	switch kind := source.Get("type"); {
	case kind.Is("text"):
		return llm.AppendText(llm.AppendText(parts, llm.PartText, title), llm.PartText, source.Require("data").Text())
	case kind.Is("content"):
		return r.nested(llm.AppendText(parts, llm.PartText, title), role, source.Require("content"))
	}
	media := r.media(role, block)
	if media.Name = title; media.Type == "" {
		media.Type = "application/pdf"
	}
	return append(parts, llm.Part{Kind: llm.PartFile, Media: media})
}

func (r reader) media(role llm.Role, block jsondoc.Value) *llm.Media {
	if role != llm.User {
		r.onlyClaude("an image or a file in a message that is not the user's")
	}
	source := block.Require("source")
	switch kind := source.Require("type").Bytes(); string(kind) {
	case "base64":
		return &llm.Media{Type: word(source, "media_type"), Data: filled(source, "data")}
	case "url":
		return llm.MediaAt(filled(source, "url"))
	default:
		r.onlyClaude("a source of type %.64q", kind)
		return &llm.Media{}
	}
}

// holdsMedia reports whether a block of an unknown type has, at any depth, one of
// the members by which the API gives content that is not text.
func holdsMedia(v jsondoc.Value) bool {
	switch v.Kind() {
	case jsondoc.Array:
		for _, item := range v.Items() {
			if holdsMedia(item) {
				return true
			}
		}
	case jsondoc.Object:
		for name, member := range v.Members() {
			switch string(name) {
			case "source", "data", "file_id", "media_type", "image_url":
				return true
			}
			if holdsMedia(member) {
				return true
			}
		}
	}
	return false
}

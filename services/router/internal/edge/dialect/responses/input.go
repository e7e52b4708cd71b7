package responses

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// outside is the index of a message that is in no list.
const outside = -1

func readInput(body jsondoc.Value, req *llm.Request) {
	if instructions := body.Get("instructions").Text(); !instructions.Empty() {
		add(req, llm.System, outside, llm.Part{Text: instructions})
	}
	before, input := len(req.Messages), body.Require("input")
	switch input.Kind() {
	case jsondoc.Array:
		req.Source.Messages = input
		for i, item := range input.Items() {
			readItem(item, i, req)
		}
	case jsondoc.String:
		if text := input.Text(); !text.Empty() {
			add(req, llm.User, 0, llm.Part{Text: text})
		}
	default:
		input.Fail("must be a string or a list of items, not %v", input.Kind())
	}
	if len(req.Messages) == before && req.Source.Untranslatable == "" {
		input.Fail("must hold at least one message")
	}
}

// add appends a message. The items that a model wrote in one turn become one message.
func add(req *llm.Request, role llm.Role, index int, parts ...llm.Part) {
	last := len(req.Messages) - 1
	switch {
	case role == llm.Assistant && len(parts) == 0:
	case role == llm.Assistant && last >= 0 && req.Messages[last].Role == llm.Assistant:
		req.Messages[last].Parts = append(req.Messages[last].Parts, parts...)
	default:
		req.Messages = append(req.Messages, llm.Message{Role: role, Parts: parts, Index: index})
	}
}

func readItem(item jsondoc.Value, index int, req *llm.Request) {
	src, kind := &req.Source, item.Get("type")
	switch name := string(kind.Bytes()); {
	case name == "item_reference" || name == "" && !item.Get("role").Present() && item.Get("id").Present():
		item.Fail(stateless)
	case name == "message" || name == "":
		add(req, readRole(item.Require("role")), index, readContent(item.Require("content"), src)...)
	case name == "function_call":
		add(req, llm.Assistant, index, llm.Part{Kind: llm.PartToolCall, ID: openai.ReadName(item, "call_id"),
			Name: openai.ReadName(item, "name"), Arguments: openai.ReadArguments(item.Get("arguments"))})
	case name == "function_call_output":
		add(req, llm.User, index, llm.Part{Kind: llm.PartToolResult, ID: openai.ReadName(item, "call_id"), Result: readContent(item.Require("output"), src)})
	case name == "reasoning":
		add(req, llm.Assistant, index, readThinking(item, src)...)
	default:
		src.Opaque = true
		openai.Untranslatable(src, "an input item", kind)
	}
}

func readRole(role jsondoc.Value) llm.Role {
	switch string(role.Bytes()) {
	case "user":
	case "assistant":
		return llm.Assistant
	case "system", "developer":
		return llm.System
	default:
		role.Fail("must be system, developer, user or assistant")
	}
	return llm.User
}

func readThinking(item jsondoc.Value, src *llm.Source) (parts []llm.Part) {
	openai.Unmap(src, "input.", []byte("encrypted_content"), item.Get("encrypted_content"))
	list := item.Get("content")
	if !list.First().Exists() {
		list = item.Get("summary")
	}
	for _, part := range list.Items() {
		parts = llm.AppendText(parts, llm.PartThinking, part.Get("text").Text())
	}
	return parts
}

func readContent(content jsondoc.Value, src *llm.Source) (parts []llm.Part) {
	switch content.Kind() {
	case jsondoc.String, jsondoc.Null:
		return llm.AppendText(nil, llm.PartText, content.Text())
	case jsondoc.Array:
	default:
		content.Fail("must be a string or a list of parts, not %v", content.Kind())
	}
	for _, part := range content.Items() {
		switch kind := part.Require("type"); string(kind.Bytes()) {
		case "input_text", "output_text", "text":
			parts = llm.AppendText(parts, llm.PartText, part.Require("text").Text())
		case "refusal":
			parts = llm.AppendText(parts, llm.PartText, part.Require("refusal").Text())
		case "input_image":
			parts = append(parts, openai.ReadImage(part.Get("image_url"), part.Get("detail"), src))
		case "input_file":
			parts = append(parts, openai.ReadFile(part, src))
		default:
			src.Opaque = true
			openai.Untranslatable(src, "content", kind)
		}
	}
	return parts
}

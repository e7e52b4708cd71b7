package openai

import (
	"cmp"
	"net/http"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// mostChoices is the largest n that OpenAI allows.
const mostChoices = 128

// Chat is POST /v1/chat/completions.
type Chat struct{ Errors }

// Read implements [dialect.Endpoint].
func (Chat) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Model = ReadModel(body)
	req.Source = llm.Source{Wire: llm.WireOpenAI, Body: body, Messages: body.Require("messages")}
	readMessages(req)
	var choice jsondoc.Value
	for name, v := range body.Members() {
		if !v.Present() {
			continue
		}
		switch string(name) {
		case "model", "messages":
		case "stream":
			req.Stream = v.Bool()
		case "stream_options":
			req.StreamUsage = v.Get("include_usage").Bool()
		case "max_tokens":
			req.MaxTokens = cmp.Or(req.MaxTokens, ReadPositive(v))
		case "max_completion_tokens":
			req.MaxTokens = ReadPositive(v)
		case "n":
			readChoices(v, req)
		case "stop":
			readStop(v, req)
		case "tools":
			readTools(v, req)
		case "tool_choice":
			choice = v
			readToolChoice(v, req)
		case "parallel_tool_calls":
			req.ToolChoice.Serial = !v.Bool()
		case "response_format":
			req.Format = ReadFormat(v, "json_schema", &req.Source)
		case "reasoning_effort":
			req.Reasoning.Effort = ReadEffort(v)
		default:
			readOther(name, v, req)
		}
	}
	CheckToolChoice(choice, req)
}

func readOther(name []byte, v jsondoc.Value, req *llm.Request) {
	src := &req.Source
	switch string(name) {
	case "functions":
		for _, function := range v.Items() {
			req.Tools = append(req.Tools, ReadFunction(function, src))
			Untranslatable(src, "the field functions, which tools has replaced", jsondoc.Value{})
		}
	case "audio", "web_search_options":
		Untranslatable(src, "the field "+string(name), jsondoc.Value{})
	case "store", "logprobs":
		if v.Bool() {
			src.Unmap(string(name))
		}
	default:
		if !ReadSampling(name, v, &req.Sampling) {
			Unmap(src, "", name, v)
		}
	}
}

func readChoices(v jsondoc.Value, req *llm.Request) {
	switch n := ReadPositive(v); {
	case n > mostChoices:
		v.Fail("must be at most %d", mostChoices)
	case n > 1:
		req.Choices = n
		Untranslatable(&req.Source, "n above 1", jsondoc.Value{})
	}
}

func readStop(v jsondoc.Value, req *llm.Request) {
	add := func(stop jsondoc.Value) {
		if text := stop.Text(); !text.Empty() {
			req.Stop = append(req.Stop, text)
		}
	}
	if v.Kind() != jsondoc.Array {
		add(v)
		return
	}
	for _, stop := range v.Items() {
		add(stop)
	}
}

func readTools(list jsondoc.Value, req *llm.Request) {
	for _, entry := range list.Items() {
		if kind := entry.Get("type"); !kind.Text().Empty() && !kind.Is("function") {
			Untranslatable(&req.Source, "a tool", kind)
			continue
		}
		tool := ReadFunction(entry.Require("function"), &req.Source)
		if mark := entry.Get("cache_control"); mark.Present() {
			tool.Cache = mark.RawOf(jsondoc.Object)
		}
		if req.Tools == nil {
			req.Tools = make([]llm.Tool, 0, min(list.Len(), reserved))
		}
		req.Tools = append(req.Tools, tool)
	}
}

func readToolChoice(v jsondoc.Value, req *llm.Request) {
	if v.Kind() != jsondoc.Object {
		req.ToolChoice.Mode = ReadToolMode(v)
	} else if kind := v.Get("type"); kind.Text().Empty() || kind.Is("function") {
		req.ToolChoice.Mode, req.ToolChoice.Name = llm.ToolsRequired, ReadName(v.Require("function"), "name")
	} else {
		Untranslatable(&req.Source, "a tool_choice", kind)
	}
}

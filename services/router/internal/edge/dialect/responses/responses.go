// Package responses reads and writes OpenAI's Responses API, without its state.
//
// Nothing is stored, so a request carries its whole conversation, and one that points
// at an earlier response is refused. No provider is spoken to in this format: every
// request is translated.
package responses

import (
	"bytes"
	"net/http"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const stateless = "is not supported, because Signalbox stores no responses; set store to false and send the whole conversation in input"

// Endpoint is POST /v1/responses.
type Endpoint struct{ openai.Errors }

// Read implements [dialect.Endpoint].
func (Endpoint) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Model = openai.ReadModel(body)
	req.Source = llm.Source{Wire: llm.WireResponses, Body: body}
	src := &req.Source
	for name, v := range body.Members() {
		if !v.Present() {
			continue
		}
		switch string(name) {
		case "model", "input", "instructions":
		case "previous_response_id", "conversation", "prompt":
			if openai.SaysSomething(v) {
				v.Fail(stateless)
			}
		case "background":
			if v.Bool() {
				v.Fail(stateless)
			}
		case "store":
			if v.Bool() {
				src.Unmap("store")
			}
		case "stream":
			req.Stream = v.Bool()
		case "max_output_tokens":
			req.MaxTokens = openai.ReadPositive(v)
		case "tools":
			readTools(v, req)
		case "tool_choice":
			readToolChoice(v, req)
		case "parallel_tool_calls":
			req.ToolChoice.Serial = !v.Bool()
		case "text":
			readText(v, req)
		case "reasoning":
			readReasoning(v, req)
		default:
			if !openai.ReadSampling(name, v, &req.Sampling) && (string(name) != "truncation" || !v.Is("disabled")) {
				openai.Unmap(src, "", name, v)
			}
		}
	}
	openai.CheckToolChoice(body.Get("tool_choice"), req)
	readInput(body, req)
}

func readTools(list jsondoc.Value, req *llm.Request) {
	for _, tool := range list.Items() {
		switch kind := tool.Require("type"); {
		case kind.Is("function"):
			req.Tools = append(req.Tools, openai.ReadFunction(tool, &req.Source))
		case bytes.HasPrefix(kind.Bytes(), []byte("web_search")):
			// Coding agents offer it unasked, and work without it.
			req.Source.Unmap("tools.web_search")
		default:
			openai.Untranslatable(&req.Source, "a tool", kind)
		}
	}
}

func readToolChoice(v jsondoc.Value, req *llm.Request) {
	if v.Kind() != jsondoc.Object {
		req.ToolChoice.Mode = openai.ReadToolMode(v)
	} else if kind := v.Require("type"); kind.Is("function") {
		req.ToolChoice.Mode, req.ToolChoice.Name = llm.ToolsRequired, openai.ReadName(v, "name")
	} else {
		openai.Untranslatable(&req.Source, "a tool_choice", kind)
	}
}

func readText(text jsondoc.Value, req *llm.Request) {
	for name, v := range text.Members() {
		if string(name) == "format" && v.Present() {
			req.Format = openai.ReadFormat(v, "", &req.Source)
		} else {
			openai.Unmap(&req.Source, "text.", name, v)
		}
	}
}

func readReasoning(reasoning jsondoc.Value, req *llm.Request) {
	for name, v := range reasoning.Members() {
		switch string(name) {
		case "effort":
			req.Reasoning.Effort = openai.ReadEffort(v)
		case "summary", "generate_summary":
			req.Reasoning.Show = req.Reasoning.Show || !v.Text().Empty() && !v.Is("none")
		default:
			openai.Unmap(&req.Source, "reasoning.", name, v)
		}
	}
}

package ollama

import (
	"bytes"
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func readModel(body jsondoc.Value) string { return untagged(openai.ReadModel(body)) }

// untagged allows for clients that add Ollama's default tag to a name with none.
func untagged(name string) string {
	if name == "auto:latest" {
		return "auto"
	}
	return name
}

// readShared reads a field that chat and generate have in common, or else unmaps it.
func readShared(name []byte, v jsondoc.Value, req *llm.Request) {
	switch string(name) {
	case "model":
	case "stream":
		req.Stream = v.Bool() || !v.Present()
	case "format":
		req.Format = readFormat(v)
	case "think":
		req.Reasoning = readThink(v)
	case "options":
		for name, option := range v.Members() {
			readOption(name, option, req)
		}
	case "truncate", "shift", "logprobs":
		if v.Bool() {
			req.Source.Unmap(string(name))
		}
	default:
		unknown(&req.Source, "", name, v)
	}
}

// meaningful lists the names whose values are read here.
var meaningful = []string{"messages", "tools", "stream", "format", "think", "options", "truncate", "shift", "prompt", "system",
	"input", "dimensions", "content", "thinking", "images", "tool_calls", "tool_name", "tool_call_id"}

// unknown unmaps a field. Ollama matches names in any letter case, so it would act on
// an "Images" that had passed here as unknown, and so unchecked.
func unknown(src *llm.Source, prefix string, name []byte, v jsondoc.Value) {
	if slices.ContainsFunc(meaningful, func(known string) bool {
		return string(name) != known && bytes.EqualFold(name, []byte(known))
	}) {
		v.Fail("must be written in lower case")
	}
	openai.Unmap(src, prefix, name, v)
}

func readFormat(v jsondoc.Value) llm.Format {
	switch {
	case v.Kind() == jsondoc.Object:
		return llm.Format{JSON: true, Schema: v.Raw()}
	case v.Present() && !v.Is("") && !v.Is("json"):
		v.Fail(`must be "json" or a JSON Schema object`)
	}
	return llm.Format{JSON: v.Is("json")}
}

func readThink(v jsondoc.Value) llm.Reasoning {
	switch {
	case !v.Present():
		return llm.Reasoning{}
	case v.Kind() != jsondoc.Bool:
		effort := openai.ReadEffort(v)
		return llm.Reasoning{Effort: effort, Show: effort != llm.EffortNone}
	case v.Bool():
		return llm.Reasoning{Show: true}
	}
	return llm.Reasoning{Effort: llm.EffortNone}
}

func readOption(name []byte, v jsondoc.Value, req *llm.Request) {
	switch string(name) {
	case "num_predict":
		req.MaxTokens = max(v.Int(), 0) // -1 and -2 are no limit
	case "stop":
		for _, stop := range v.Items() {
			if !stop.Text().Empty() {
				req.Stop = append(req.Stop, stop.Text())
			}
		}
	case "seed":
		if v.Float() >= 0 { // -1 is a random one
			req.Sampling.Seed = v.RawOf(jsondoc.Number)
		}
	default:
		if !openai.ReadSampling(name, v, &req.Sampling) {
			openai.Unmap(&req.Source, "options.", name, v)
		}
	}
}

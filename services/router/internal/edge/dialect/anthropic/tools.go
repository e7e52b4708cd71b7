package anthropic

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func (r reader) tools(tools jsondoc.Value) {
	r.Tools = make([]llm.Tool, 0, tools.Len())
	for _, tool := range tools.Items() {
		// Anthropic's own tools have schemas, or servers, that only Claude knows.
		if kind := tool.Get("type"); kind.Present() && !kind.Is("custom") {
			r.onlyClaude("a tool of type %.64q", kind.Bytes())
			continue
		}
		r.unmapRest("tools.", tool, "type", "name", "description", "input_schema", "strict", "cache_control")
		r.Tools = append(r.Tools, llm.Tool{
			Name:        word(tool, "name"),
			Description: tool.Get("description").Text(),
			Schema:      tool.Get("input_schema").RawOf(jsondoc.Object),
			Strict:      tool.Get("strict").Bool(),
			Cache:       cacheMark(tool),
		})
	}
}

func (r reader) toolChoice(choice jsondoc.Value) {
	r.unmapRest("tool_choice.", choice, "type", "name", "disable_parallel_tool_use")
	r.ToolChoice.Serial = choice.Get("disable_parallel_tool_use").Bool()
	switch kind := choice.Require("type"); string(kind.Bytes()) {
	case "auto":
	case "none":
		r.ToolChoice.Mode = llm.ToolsNone
	case "any":
		r.ToolChoice.Mode = llm.ToolsRequired
	case "tool":
		r.ToolChoice.Mode, r.ToolChoice.Name = llm.ToolsRequired, word(choice, "name")
	default:
		kind.Fail(`must be "auto", "any", "tool" or "none"`)
	}
}

// offers reports whether the name may be a tool's. A toolset's are not in the request.
func offers(tools jsondoc.Value, name string) bool {
	for _, tool := range tools.Items() {
		if own := tool.Get("name"); !own.Present() || own.Is(name) {
			return true
		}
	}
	return false
}

// filled returns a member that must be a string, and not an empty one.
func filled(object jsondoc.Value, name string) jsondoc.Text {
	value := object.Require(name)
	if value.Text().Empty() {
		value.Fail("must not be empty")
	}
	return value.Text()
}

func word(object jsondoc.Value, name string) string { return filled(object, name).String() }

func cacheMark(object jsondoc.Value) []byte { return object.Get("cache_control").RawOf(jsondoc.Object) }

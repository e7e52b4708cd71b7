package gemini

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// toolName returns a name that Gemini accepts, which also starts with a letter or "_".
func toolName(name string) string {
	if name != "" && (name[0] >= '0' && name[0] <= ':' || name[0] == '.' || name[0] == '-') {
		name = " " + name // which is replaced, and so gets a checksum
	}
	return provider.ToolName(name, ".:-")
}

func (w *writer) tools() {
	if len(w.req.Tools) == 0 {
		return
	}
	w.List("tools")
	w.E.ObjStart()
	w.List("functionDeclarations")
	for i := range w.req.Tools {
		tool := &w.req.Tools[i]
		w.E.ObjStart()
		w.Str("name", toolName(tool.Name))
		if !tool.Description.Empty() {
			w.Text("description", tool.Description)
		}
		// "parameters" would take only a subset of OpenAPI.
		w.Raw("parametersJsonSchema", fitSchema(tool.Schema))
		w.E.ObjEnd()
	}
	w.E.ArrEnd()
	w.E.ObjEnd()
	w.E.ArrEnd()
	w.toolChoice()
}

func (w *writer) toolChoice() {
	choice := w.req.ToolChoice
	if choice.Serial {
		w.Drop("parallel_tool_calls")
	}
	var mode string
	switch {
	case choice.Mode == llm.ToolsNone:
		mode = "NONE"
	case choice.Mode == llm.ToolsRequired:
		mode = "ANY"
	case slices.ContainsFunc(w.req.Tools, func(t llm.Tool) bool { return t.Strict }):
		mode = "VALIDATED"
	default:
		return
	}
	w.Object("toolConfig")
	w.Object("functionCallingConfig")
	w.Str("mode", mode)
	if w.call.ForcesTool() && choice.Name != "" {
		w.List("allowedFunctionNames")
		w.E.Str(toolName(choice.Name))
		w.E.ArrEnd()
	}
	w.E.ObjEnd()
	w.E.ObjEnd()
}

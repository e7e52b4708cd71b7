package ollama

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

func (w *writer) embed() {
	w.E.ObjStart()
	w.Str("model", w.call.Name)
	w.List("input")
	for i := range w.req.Messages {
		llm.JoinText(w.req.Messages[i].Parts).Encode(w.E)
	}
	w.E.ArrEnd()
	w.Limit("dimensions", w.req.Dimensions)
	w.Raw("truncate", no)
	w.E.FieldStart("options")
	w.options()
	w.E.ObjEnd()
}

func (w *writer) chat() {
	w.E.ObjStart()
	w.Str("model", w.call.Name)
	w.messages()
	w.tools()
	w.format()
	w.think()
	w.E.FieldStart("stream")
	w.E.Bool(w.req.Stream)
	w.Raw("truncate", no)
	w.Raw("shift", no)
	w.E.FieldStart("options")
	w.options()
	w.E.ObjEnd()
	w.DropCacheMarks(w.req)
}

func (w *writer) options() {
	s := &w.req.Sampling
	w.E.ObjStart()
	w.Limit("num_ctx", w.call.Window)
	w.Limit("num_predict", w.call.MaxTokens)
	w.Raw("temperature", w.call.Temperature())
	w.Raw("top_p", s.TopP)
	w.Raw("top_k", s.TopK)
	w.Raw("seed", s.Seed)
	w.Raw("frequency_penalty", s.FrequencyPenalty)
	w.Raw("presence_penalty", s.PresencePenalty)
	w.Texts("stop", w.req.Stop)
	w.E.ObjEnd()
}

var levels = [...]string{llm.EffortLow: "low", llm.EffortMedium: "medium", llm.EffortHigh: "high", llm.EffortMax: "max"}

// think leaves the field out for the default, which is on where a model can think.
func (w *writer) think() {
	switch effort := w.req.Reasoning.Effort; {
	case effort == llm.EffortDefault:
	case effort == llm.EffortNone:
		w.Raw("think", no)
	case w.mayThink():
		w.Str("think", levels[effort])
	default:
		w.Drop("reasoning_effort")
	}
}

func (w *writer) format() {
	switch format := &w.req.Format; {
	case w.call.ForcesTool(): // the answer is to be a call, which a format's grammar can rule out
	case format.Schema != nil:
		w.Raw("format", format.Schema)
	case format.JSON:
		w.Str("format", "json")
	}
}

// tools offers only those that may be called, since there is no tool_choice.
func (w *writer) tools() {
	tools, choice := w.req.Tools, w.req.ToolChoice
	if len(tools) == 0 || choice.Mode == llm.ToolsNone {
		return
	}
	if w.call.ForcesTool() {
		w.Drop("tool_choice")
		if i := slices.IndexFunc(tools, func(t llm.Tool) bool { return t.Name == choice.Name }); i >= 0 {
			tools = tools[i : i+1]
		}
	}
	if choice.Serial {
		w.Drop("parallel_tool_calls")
	}
	w.List("tools")
	for i := range tools {
		w.tool(&tools[i])
	}
	w.E.ArrEnd()
}

func (w *writer) tool(tool *llm.Tool) {
	if tool.Strict {
		w.Drop("tools.strict")
	}
	w.E.ObjStart()
	w.Str("type", "function")
	w.Object("function")
	w.Str("name", tool.Name)
	w.E.FieldStart("parameters")
	notes := writeParameters(w.E, tool.Schema)
	if description := notes.After(tool.Description); !description.Empty() {
		w.Text("description", description)
	}
	w.E.ObjEnd()
	w.E.ObjEnd()
}

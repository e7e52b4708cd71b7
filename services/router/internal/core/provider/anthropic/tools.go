package anthropic

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

func (t *translation) writeTools() {
	if len(t.req.Tools) == 0 {
		return
	}
	// Claude compiles a grammar for each strict tool, and refuses to make more.
	strictLeft := 20
	written := make(map[string]bool, len(t.req.Tools))
	t.List("tools")
	for i := range t.req.Tools {
		tool := &t.req.Tools[i]
		if written[tool.Name] {
			t.Drop("tools.duplicate")
			continue
		}
		written[tool.Name] = true
		if t.writeTool(tool, strictLeft > 0) {
			strictLeft--
		}
	}
	t.E.ArrEnd()
	t.writeToolChoice()
}

// writeTool reports whether the tool went as a strict one.
func (t *translation) writeTool(tool *llm.Tool, mayBeStrict bool) (strict bool) {
	schema, described := objectSchema(tool.Schema)
	if tool.Strict && mayBeStrict && described == nil {
		if closed, loosened := closeSchema(schema); closed != nil {
			schema, described, strict = closed, loosened, true
		}
	}
	if tool.Strict && !strict {
		t.Drop("tools.strict")
	}
	for _, keyword := range described {
		t.Drop("tools.parameters." + keyword)
	}
	t.E.ObjStart()
	t.Str("name", toolName(tool.Name))
	if !tool.Description.Empty() {
		t.Text("description", tool.Description)
	}
	t.Raw("input_schema", schema)
	t.flag("strict", strict)
	t.writeMark(tool.Cache)
	t.E.ObjEnd()
	return strict
}

func (t *translation) writeToolChoice() {
	choice, kind := t.req.ToolChoice, "auto"
	switch {
	case choice.Mode == llm.ToolsNone:
		kind, choice.Serial = "none", false
	case choice.Mode == llm.ToolsAuto:
	case !t.model.classic():
		t.Drop("tool_choice")
		t.instructions = append(t.instructions, words(mustCall(choice)))
	case choice.Name == "":
		kind = "any"
	default:
		kind = "tool"
	}
	if kind == "auto" && !choice.Serial {
		return
	}
	t.Object("tool_choice")
	t.Str("type", kind)
	if kind == "tool" {
		t.Str("name", toolName(choice.Name))
	}
	t.flag("disable_parallel_tool_use", choice.Serial)
	t.E.ObjEnd()
}

package anthropic

import (
	"cmp"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A relay fits the body of an Anthropic caller to the model that will answer.
type relay struct {
	encoding
	body  jsondoc.Value
	patch jsondoc.Patch
	// system is the blocks to add to the system prompt.
	system  [][]byte
	waiting provider.Waiting[string]
}

func (r *relay) write() {
	if !r.body.Get("model").Is(r.call.Name) {
		r.patch.Set(r.body, "model", jsondoc.Quote(r.call.Name))
	}
	thinks := r.fitThinking()
	if r.req.Operation == llm.Count {
		for _, name := range []string{"max_tokens", "stream", "stop_sequences", "temperature", "top_p", "top_k", "metadata"} {
			r.patch.Remove(r.body.Get(name))
		}
	} else {
		r.fitCap()
		r.fitSampling(thinks)
	}
	r.fitMessages()
	r.fitToolChoice()
	r.extendSystem()
	r.patch.Encode(r.E, r.body)
}

func number(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

func (r *relay) fitCap() {
	asked := r.body.Get("max_tokens")
	// A cap of zero only warms the cache, and stays.
	if !asked.Present() || asked.Int() > 0 && r.call.MaxTokens > 0 && r.call.MaxTokens != asked.Int() {
		r.patch.Set(r.body, "max_tokens", number(r.maxTokens()))
	}
}

func (r *relay) fitSampling(thinks bool) {
	version := cmp.Or(r.req.Source.Header.Get(versionHeader), firstVersion)
	temperature, topP, topK := r.sampling(!thinks && version == firstVersion)
	r.settle("temperature", temperature)
	r.settle("top_p", topP)
	r.settle("top_k", topK)
}

// settle gives a top-level field its value, or removes it if that is nil.
func (r *relay) settle(name string, value []byte) {
	if field := r.body.Get(name); value == nil {
		r.patch.Remove(field)
	} else if string(field.Raw()) != string(value) {
		r.patch.Set(r.body, name, value)
	}
}

// fitThinking reports whether a classic model will think.
func (r *relay) fitThinking() bool {
	thinking := r.body.Get("thinking")
	if effort := r.body.Get("output_config").Get("effort"); effort.Present() && !r.model.adaptive() {
		r.patch.Remove(effort)
		r.Drop("output_config.effort")
	}
	if r.model.classic() {
		return r.fitClassicThinking(thinking)
	}
	switch kind := thinking.Get("type"); {
	case kind.Is("enabled"):
		r.patch.Replace(kind, []byte(`"adaptive"`))
		r.patch.Remove(thinking.Get("budget_tokens"))
		r.Drop("thinking.budget_tokens")
		// Models with a budget show their thinking unless told not to.
		if !thinking.Get("display").Present() {
			r.patch.Set(thinking, "display", []byte(`"summarized"`))
		}
	case kind.Is("disabled"), kind.Is("between_tools") && !r.model.takesBetweenTools():
		r.thinkLeast(thinking)
	}
	return false
}

func (r *relay) thinkLeast(thinking jsondoc.Value) {
	r.Drop("thinking")
	config := r.body.Get("output_config")
	effort := config.Get("effort")
	if r.model.takesBetweenTools() && !effort.Is("xhigh") && !effort.Is("max") {
		r.patch.Replace(thinking, []byte(`{"type":"between_tools"}`))
		return
	}
	r.patch.Remove(thinking)
	if !config.Present() {
		r.patch.Set(r.body, "output_config", []byte(`{"effort":"low"}`))
	} else if !effort.Present() {
		r.patch.Set(config, "effort", []byte(`"low"`))
	}
}

func (r *relay) fitClassicThinking(thinking jsondoc.Value) bool {
	kind, asked := thinking.Get("type"), thinking.Get("budget_tokens")
	budget := asked.Int()
	switch {
	case !kind.Present(), kind.Is("disabled"):
		return false
	case kind.Is("between_tools"), r.call.DropThinking, r.req.ToolChoice.Mode == llm.ToolsRequired:
		budget = 0
	case kind.Is("adaptive") && !r.model.adaptive():
		budget = fitBudget(budgets[r.req.Reasoning.Effort], r.maxTokens())
	case kind.Is("enabled") && r.maxTokens() < r.req.MaxTokens:
		budget = fitBudget(budget, r.maxTokens())
	default:
		return true
	}
	switch {
	case budget == 0:
		r.patch.Remove(thinking)
		r.Drop("thinking")
	case budget != asked.Int():
		r.patch.Replace(kind, []byte(`"enabled"`))
		r.patch.Set(thinking, "budget_tokens", number(budget))
		r.Drop("thinking.budget_tokens")
	}
	return budget > 0
}

func (r *relay) fitToolChoice() {
	if r.req.ToolChoice.Mode != llm.ToolsRequired || r.model.classic() {
		return
	}
	choice := r.body.Get("tool_choice")
	r.patch.Set(choice, "type", []byte(`"auto"`))
	r.patch.Remove(choice.Get("name"))
	r.system = append(r.system, textBlock(mustCall(r.req.ToolChoice)))
	r.Drop("tool_choice")
}

func (r *relay) extendSystem() {
	if len(r.system) == 0 {
		return
	}
	var e jx.Encoder
	e.ArrStart()
	for _, block := range append(rawBlocks(r.body.Get("system")), r.system...) {
		e.Raw(block)
	}
	e.ArrEnd()
	r.patch.Set(r.body, "system", e.Bytes())
}

// rawBlocks returns content, which may be a string, as blocks.
func rawBlocks(content jsondoc.Value) (blocks [][]byte) {
	if content.Kind() == jsondoc.String {
		if blank(content.Text()) {
			return nil
		}
		return [][]byte{textBlock(content.Text())}
	}
	for _, block := range content.Items() {
		blocks = append(blocks, block.Raw())
	}
	return blocks
}

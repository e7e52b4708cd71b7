package anthropic

import (
	"slices"
	"strconv"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// A translation writes one request from the neutral form.
type translation struct {
	encoding
	// instructions follow the system prompt.
	instructions []block
	// extraMarks is how many cache marks are still to be left out.
	extraMarks int
}

func (t *translation) write() error {
	if t.req.Choices > 1 {
		return llm.Failf(llm.Unsupported, "Claude gives one answer to a request, and n is %d", t.req.Choices)
	}
	t.countMarks()
	t.E.ObjStart()
	t.Str("model", t.call.Name)
	t.writeTools()
	thinks := t.writeThinking()
	constrained := t.writeOutputConfig()
	if t.req.Operation == llm.Chat {
		t.writeGeneration(thinks)
	}
	c := conversation{encoding: &t.encoding}
	c.arrange()
	c.finish(t.model.takesPrefill() && !thinks && !constrained)
	t.writeConversation(&c)
	t.E.ObjEnd()
	return t.Err
}

func (t *translation) flag(name string, set bool) {
	if set {
		t.E.FieldStart(name)
		t.E.Bool(true)
	}
}

// writeGeneration writes the fields that count_tokens does not take.
func (t *translation) writeGeneration(thinks bool) {
	t.Limit("max_tokens", t.maxTokens())
	t.flag("stream", t.req.Stream)

	temperature, topP, topK := t.sampling(!thinks)
	t.Raw("temperature", temperature)
	t.Raw("top_p", topP)
	t.Raw("top_k", topK)
	if t.req.Sampling.Seed != nil {
		t.Drop("seed")
	}
	t.dropPenalty("frequency_penalty", t.req.Sampling.FrequencyPenalty)
	t.dropPenalty("presence_penalty", t.req.Sampling.PresencePenalty)

	stops := slices.DeleteFunc(slices.Clone(t.req.Stop), blank)
	if len(stops) < len(t.req.Stop) {
		t.Drop("stop")
	}
	t.Texts("stop_sequences", stops)
}

func (t *translation) dropPenalty(name string, value []byte) {
	if value == nil {
		return
	}
	if penalty, _ := strconv.ParseFloat(string(value), 64); penalty != 0 {
		t.Drop(name)
	}
}

// writeThinking reports whether it turned thinking on.
func (t *translation) writeThinking() bool {
	switch asked := t.req.Reasoning; {
	case asked.Effort == llm.EffortNone && t.model.takesBetweenTools():
		t.Raw("thinking", []byte(`{"type":"between_tools"}`))
		return false
	case asked.Effort == llm.EffortNone, asked == llm.Reasoning{}:
		return false
	case t.model.classic():
		return t.writeBudget(budgets[asked.Effort])
	case asked.Show:
		t.Raw("thinking", []byte(`{"type":"adaptive","display":"summarized"}`))
	default:
		t.Raw("thinking", []byte(`{"type":"adaptive"}`))
	}
	return true
}

func (t *translation) writeBudget(budget int) bool {
	budget = fitBudget(budget, t.maxTokens())
	// A classic model cannot think when a tool is forced, or go on with a tool loop
	// that it did not think in.
	if budget == 0 || t.call.ForcesTool() || t.call.DropThinking {
		t.Drop("reasoning_effort")
		return false
	}
	t.Raw("thinking", enabledThinking(budget))
	return true
}

func enabledThinking(budget int) []byte {
	return append(strconv.AppendInt([]byte(`{"type":"enabled","budget_tokens":`), int64(budget), 10), '}')
}

// writeOutputConfig reports whether a schema constrains the answer.
func (t *translation) writeOutputConfig() bool {
	var effort string
	if !t.model.classic() {
		effort = efforts[t.req.Reasoning.Effort]
	}
	schema := t.outputSchema()
	if effort == "" && schema == nil {
		return false
	}
	t.Object("output_config")
	if effort != "" {
		t.Str("effort", effort)
	}
	if schema != nil {
		t.Raw("format", slices.Concat([]byte(`{"type":"json_schema","schema":`), schema, []byte("}")))
	}
	t.E.ObjEnd()
	return schema != nil
}

// outputSchema returns the schema to enforce. Where there can be none, JSON is
// asked for in words.
func (t *translation) outputSchema() []byte {
	format := t.req.Format
	if format.Schema == nil {
		if format.JSON {
			t.instructions = append(t.instructions, words(onlyJSON))
		}
		return nil
	}
	closed, loosened := closeSchema(format.Schema)
	if closed == nil {
		t.instructions = append(t.instructions, words(onlyJSONLike(format.Schema)))
		t.Drop("response_format.json_schema.strict")
	}
	for _, keyword := range loosened {
		t.Drop("response_format.json_schema." + keyword)
	}
	return closed
}

package anthropic

import (
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A translation writes one request from the neutral form.
type translation struct {
	encoding
	e *jx.Encoder
	// instructions follow the system prompt.
	instructions []block
	// extraMarks is how many cache marks are still to be left out.
	extraMarks int
	err        error
}

func (t *translation) write() error {
	if t.req.Choices > 1 {
		return llm.Failf(llm.Unsupported, "Claude gives one answer to a request, and n is %d", t.req.Choices)
	}
	t.countMarks()
	t.e.ObjStart()
	t.str("model", t.call.Name)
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
	t.e.ObjEnd()
	return t.err
}

func (t *translation) str(name, value string) {
	t.e.FieldStart(name)
	t.e.Str(value)
}

func (t *translation) text(name string, value jsondoc.Text) {
	t.e.FieldStart(name)
	value.Encode(t.e)
}

// raw writes a member, unless its value is nil.
func (t *translation) raw(name string, value []byte) {
	if value != nil {
		t.e.FieldStart(name)
		t.e.Raw(value)
	}
}

func (t *translation) flag(name string, set bool) {
	if set {
		t.e.FieldStart(name)
		t.e.Bool(true)
	}
}

// writeGeneration writes the fields that count_tokens does not take.
func (t *translation) writeGeneration(thinks bool) {
	t.e.FieldStart("max_tokens")
	t.e.Int(t.maxTokens())
	t.flag("stream", t.req.Stream)

	temperature, topP, topK := t.sampling(!thinks)
	t.raw("temperature", temperature)
	t.raw("top_p", topP)
	t.raw("top_k", topK)
	if t.req.Sampling.Seed != nil {
		t.drop("seed")
	}
	t.dropPenalty("frequency_penalty", t.req.Sampling.FrequencyPenalty)
	t.dropPenalty("presence_penalty", t.req.Sampling.PresencePenalty)

	stops := slices.DeleteFunc(slices.Clone(t.req.Stop), blank)
	if len(stops) < len(t.req.Stop) {
		t.drop("stop")
	}
	if len(stops) > 0 {
		t.e.FieldStart("stop_sequences")
		t.e.ArrStart()
		for _, stop := range stops {
			stop.Encode(t.e)
		}
		t.e.ArrEnd()
	}
}

func (t *translation) dropPenalty(name string, value []byte) {
	if value == nil {
		return
	}
	if penalty, _ := strconv.ParseFloat(string(value), 64); penalty != 0 {
		t.drop(name)
	}
}

// writeThinking reports whether it turned thinking on.
func (t *translation) writeThinking() bool {
	switch asked := t.req.Reasoning; {
	case asked.Effort == llm.EffortNone && t.model.takesBetweenTools():
		t.raw("thinking", []byte(`{"type":"between_tools"}`))
		return false
	case asked.Effort == llm.EffortNone, asked == llm.Reasoning{}:
		return false
	case t.model.classic():
		return t.writeBudget(budgets[asked.Effort])
	case asked.Show:
		t.raw("thinking", []byte(`{"type":"adaptive","display":"summarized"}`))
	default:
		t.raw("thinking", []byte(`{"type":"adaptive"}`))
	}
	return true
}

func (t *translation) writeBudget(budget int) bool {
	budget = fitBudget(budget, t.maxTokens())
	// A classic model cannot think when a tool is forced, or go on with a tool loop
	// that it did not think in.
	if budget == 0 || t.forcesTool() || t.call.DropThinking {
		t.drop("reasoning_effort")
		return false
	}
	t.raw("thinking", enabledThinking(budget))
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
	t.e.FieldStart("output_config")
	t.e.ObjStart()
	if effort != "" {
		t.str("effort", effort)
	}
	if schema != nil {
		t.raw("format", slices.Concat([]byte(`{"type":"json_schema","schema":`), schema, []byte("}")))
	}
	t.e.ObjEnd()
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
		t.drop("response_format.json_schema.strict")
	}
	for _, keyword := range loosened {
		t.drop("response_format.json_schema." + keyword)
	}
	return closed
}

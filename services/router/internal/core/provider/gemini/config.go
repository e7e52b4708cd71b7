package gemini

import (
	"math"
	"strconv"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

func (w *writer) config() {
	const mostStops = 5
	w.Object("generationConfig")
	w.Limit("maxOutputTokens", w.call.MaxTokens)
	if len(w.req.Stop) > mostStops {
		w.Drop("stop")
	}
	w.Texts("stopSequences", w.req.Stop[:min(len(w.req.Stop), mostStops)])
	w.sampling()
	// A forced call leaves no answer to format, and Gemini rejects the two together.
	if format := &w.req.Format; (format.JSON || format.Schema != nil) && !w.call.ForcesTool() {
		w.Str("responseMimeType", "application/json")
		w.Raw("responseJsonSchema", fitSchema(format.Schema))
	}
	w.thinking()
	w.E.ObjEnd()
}

// generation returns 3.8 for gemini-3.8-flash. An alias or a code name is taken for the newest.
func generation(model string) float64 {
	rest, isGemini := strings.CutPrefix(model, "gemini-")
	number, _, _ := strings.Cut(rest, "-")
	if strings.HasPrefix(model, "gemma") {
		return 0
	} else if n, err := strconv.ParseFloat(number, 64); isGemini && err == nil {
		return n
	}
	return math.Inf(1)
}

// takesSampling is false from 3.5 Flash-Lite on, which ignore or reject the values.
func takesSampling(model string) bool {
	g := generation(model)
	return g < 3.5 || g == 3.5 && !strings.Contains(model, "-lite")
}

func (w *writer) sampling() {
	s := &w.req.Sampling
	if takesSampling(w.model) {
		w.Raw("temperature", w.call.Temperature())
		w.Raw("topP", s.TopP)
		w.int32("topK", "top_k", s.TopK)
	} else {
		w.dropIf(s.Temperature != nil, "temperature")
		w.dropIf(s.TopP != nil, "top_p")
		w.dropIf(s.TopK != nil, "top_k")
	}
	w.int32("seed", "seed", s.Seed)
	// Current models answer 400 to a penalty.
	w.dropIf(numberOf(s.FrequencyPenalty) != 0, "frequency_penalty")
	w.dropIf(numberOf(s.PresencePenalty) != 0, "presence_penalty")
}

func (w *writer) dropIf(asked bool, field string) {
	if asked {
		w.Drop(field)
	}
}

func numberOf(raw []byte) float64 {
	if raw == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(string(raw), 64) // it is a JSON number, at worst infinite
	return n
}

// int32 writes a number that other vendors allow to be larger.
func (w *writer) int32(name, field string, raw []byte) {
	if n := numberOf(raw); n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		w.Drop(field)
	} else if raw != nil {
		w.E.FieldStart(name)
		w.E.Int(int(n))
	}
}

// Not every model has a level below LOW, and none can turn thinking off.
var levels = [...]string{llm.EffortNone: "LOW", llm.EffortLow: "LOW", llm.EffortMedium: "MEDIUM", llm.EffortHigh: "HIGH", llm.EffortMax: "HIGH"}

func (w *writer) thinking() {
	asked := w.req.Reasoning
	if asked == (llm.Reasoning{}) {
		return
	}
	hasLevels := generation(w.model) >= 3
	w.dropIf(asked.Effort == llm.EffortNone || !hasLevels, "reasoning_effort")
	if !hasLevels {
		return
	}
	w.Object("thinkingConfig")
	if level := levels[asked.Effort]; level != "" {
		w.Str("thinkingLevel", level)
	}
	if asked.Show {
		w.Raw("includeThoughts", []byte("true"))
	}
	w.E.ObjEnd()
}

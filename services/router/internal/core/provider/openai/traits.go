package openai

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// traits are what a model accepts, as far as its name and address tell.
type traits struct {
	// own means one of OpenAI's models, whose service refuses what it does not know.
	// Any other is taken to be on a server like vLLM or llama.cpp.
	own bool
	// reasons means a reasoning model of OpenAI's. It takes no sampling or stop fields.
	reasons bool
	// newCap means that the cap must be max_completion_tokens, which other servers may ignore.
	newCap bool
	// toolsBarThought means that tools go only with reasoning_effort "none".
	toolsBarThought bool
	// least and most are the model's words for its extremes of effort.
	least, most string
}

// mostStops is how many stop sequences OpenAI takes.
const mostStops = 4

func traitsOf(call *provider.Call) traits {
	name := strings.TrimPrefix(call.Name, "ft:")
	t := traits{least: "low", most: "high"}
	version, gpt := strings.CutPrefix(name, "gpt-")
	switch {
	case len(name) > 1 && name[0] == 'o' && name[1] >= '1' && name[1] <= '9':
		t.reasons = true
	case !gpt || version == "" || version[0] < '3' || version[0] > '9':
		t.own = strings.HasPrefix(name, "chatgpt-")
	case version[0] < '5':
		t.own = true
	case strings.Contains(version, "-chat"):
		t.own, t.newCap = true, true
	case version == "5" || strings.HasPrefix(version, "5-"):
		t.reasons, t.least = true, "minimal"
	case strings.HasPrefix(version, "5.1"):
		t.reasons, t.least = true, "none"
	default:
		t.reasons, t.least, t.most = true, "none", "xhigh"
		t.toolsBarThought = strings.HasPrefix(version, "6-luna")
	}
	if t.reasons || atOpenAI(call) {
		t.own, t.newCap = true, true
	}
	return t
}

func atOpenAI(call *provider.Call) bool {
	if call.Model == nil || call.Model.Provider == nil || call.Model.Provider.URL == nil {
		return false
	}
	host := call.Model.Provider.URL.Hostname()
	return strings.HasSuffix(host, "api.openai.com") || strings.HasSuffix(host, ".openai.azure.com")
}

// effort returns the reasoning_effort to send, if any, and names the caller's as
// dropped if the model cannot honour it.
func (w *writer) effort() string {
	asked := w.req.Reasoning.Effort
	switch {
	case w.model.toolsBarThought && len(w.req.Tools) > 0:
		if asked > llm.EffortNone {
			w.Drop("reasoning_effort")
		}
		return "none"
	case w.model.own && !w.model.reasons:
		if asked > llm.EffortNone {
			w.Drop("reasoning_effort")
		}
		return ""
	}
	return [...]string{llm.EffortNone: w.model.least, llm.EffortLow: "low", llm.EffortMedium: "medium",
		llm.EffortHigh: "high", llm.EffortMax: w.model.most}[asked]
}

// takes reports whether the model accepts a field that tunes sampling.
func (t traits) takes(field string) bool {
	switch field {
	case "top_k", "min_p", "repetition_penalty", "chat_template_kwargs":
		return !t.own
	case "temperature", "top_p", "frequency_penalty", "presence_penalty", "stop", "logprobs", "top_logprobs", "logit_bias":
		return !t.reasons
	}
	return true
}

package openai

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// usageOf reads the counts of a reply or chunk. They are zero if it has none.
func usageOf(root jsondoc.Value) (u llm.Usage) {
	usage := root.Get("usage")
	if usage.Kind() != jsondoc.Object {
		// llama.cpp has timings even when it has no usage.
		timings := root.Get("timings")
		u.Cached, u.Output = provider.Tokens(timings, "cache_n"), provider.Tokens(timings, "predicted_n")
		u.Input = provider.Tokens(timings, "prompt_n") + u.Cached
		return u
	}
	u.Input, u.Output = provider.Tokens(usage, "prompt_tokens"), provider.Tokens(usage, "completion_tokens")
	if u.Input > 0 {
		// Some servers have thinking in the total alone.
		u.Output = max(u.Output, provider.Tokens(usage, "total_tokens")-u.Input)
	}
	input := usage.Get("prompt_tokens_details")
	u.Cached = min(provider.Tokens(input, "cached_tokens"), u.Input)
	u.CacheWrite = min(provider.Tokens(input, "cache_write_tokens"), u.Input-u.Cached)
	u.Reasoning = min(provider.Tokens(usage.Get("completion_tokens_details"), "reasoning_tokens"), u.Output)
	return u
}

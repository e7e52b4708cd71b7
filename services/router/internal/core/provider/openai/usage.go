package openai

import (
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// usageOf reads the counts of a reply or chunk. They are zero if it has none.
func usageOf(root jsondoc.Value) (u llm.Usage) {
	usage := root.Get("usage")
	if usage.Kind() != jsondoc.Object {
		// llama.cpp has timings even when it has no usage.
		timings := root.Get("timings")
		u.Cached, u.Output = count(timings, "cache_n"), count(timings, "predicted_n")
		u.Input = count(timings, "prompt_n") + u.Cached
		return u
	}
	u.Input, u.Output = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
	if u.Input > 0 {
		// Some servers have thinking in the total alone.
		u.Output = max(u.Output, count(usage, "total_tokens")-u.Input)
	}
	input := usage.Get("prompt_tokens_details")
	u.Cached = min(count(input, "cached_tokens"), u.Input)
	u.CacheWrite = min(count(input, "cache_write_tokens"), u.Input-u.Cached)
	u.Reasoning = min(count(usage.Get("completion_tokens_details"), "reasoning_tokens"), u.Output)
	return u
}

func count(object jsondoc.Value, name string) int {
	if object.Kind() != jsondoc.Object {
		return 0
	}
	return max(0, object.Get(name).Int())
}

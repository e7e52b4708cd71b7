package config

import "strings"

// The built-in policy's models.
const (
	defaultLocalModel = "qwen2.5:7b-instruct"
	fastLocalModel    = "llama3.2:3b"
	defaultGemini     = "gemini-3.8-flash"
	defaultClaude     = "claude-sonnet-5-5"
)

// catalog holds the vendors' list prices and limits as of 2027-01-02. A file's
// own settings win over it.
var catalog = map[string]Settings{
	"claude-sonnet-5-5": {ContextWindow: 1_000_000, MaxOutput: 128_000,
		Price: &Price{Input: 2, Output: 10, CacheRead: 0.10, CacheWrite: 2.5, CacheWriteHour: 4}},
	"claude-haiku-5-5": {ContextWindow: 1_000_000, MaxOutput: 128_000,
		Price: &Price{Input: 0.10, Output: 0.50, CacheRead: 0.01, CacheWrite: 0.125, CacheWriteHour: 0.20,
			LongContext: LongContext{Above: 100_000, InputFactor: 5, OutputFactor: 5}}},
	"claude-opus-5-5": {ContextWindow: 1_000_000, MaxOutput: 128_000,
		Price: &Price{Input: 4, Output: 20, CacheRead: 0.20, CacheWrite: 5, CacheWriteHour: 8}},
	"gemini-3.8-flash": {ContextWindow: 1_048_576, MaxOutput: 65_536,
		Price: &Price{Input: 1.50, Output: 7.50, CacheRead: 0.15}},
	"gemini-3.5-flash-lite": {Price: &Price{Input: 0.30, Output: 2.50, CacheRead: 0.03}},
	"gemini-4-hydrogen":     {Price: &Price{Input: 1.50, Output: 7.50, CacheRead: 0.075}},
	"gpt-6-luna": {Price: &Price{Input: 0.10, Output: 0.50, CacheRead: 0.01, CacheWrite: 0.125,
		LongContext: LongContext{Above: 272_000, InputFactor: 2, OutputFactor: 1.5}}},
}

// retired says what became of ids that older policies still name, by prefix.
var retired = []struct{ prefix, fate, instead string }{
	{"claude-3", "is retired", defaultClaude},
	{"claude-sonnet-4-5", "is retired", defaultClaude},
	{"gemini-1.", "is retired", defaultGemini},
	{"gemini-2.5-flash", "is retired, and Google reroutes it without saying so", defaultGemini},
	{"qwen2.5:1b", "does not exist", "qwen2.5:1.5b"},
}

func retirement(id string) (fate, instead string) {
	for _, r := range retired {
		if strings.HasPrefix(id, r.prefix) {
			return r.fate, r.instead
		}
	}
	return "", ""
}

// completePrice fills in the cache prices that a file left out: in the model's
// listed proportions to the input price, else in its vendor's usual ones.
func completePrice(p Price, kind Kind, listed *Price) *Price {
	ratios := Price{Input: 1, CacheRead: 1, CacheWrite: 1, CacheWriteHour: 1}
	switch {
	case listed != nil:
		ratios = *listed
	case kind == KindAnthropic:
		ratios = Price{Input: 1, CacheRead: 0.1, CacheWrite: 1.25, CacheWriteHour: 2}
	case kind == KindGemini:
		ratios.CacheRead = 0.1
	}
	fill := func(price *float64, ratio float64) {
		if ratio == 0 {
			ratio = ratios.Input
		}
		if *price == 0 {
			*price = p.Input * ratio / ratios.Input
		}
	}
	fill(&p.CacheRead, ratios.CacheRead)
	fill(&p.CacheWrite, ratios.CacheWrite)
	fill(&p.CacheWriteHour, ratios.CacheWriteHour)
	orDefault(&p.LongContext.InputFactor, 1)
	orDefault(&p.LongContext.OutputFactor, 1)
	return &p
}

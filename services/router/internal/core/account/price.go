package account

import (
	"cmp"
	"math"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	// Prices are per million tokens.
	nanoPerPrice = config.NanoPerUSD / 1e6
	// maxTokens bounds any one count, so that no provider's nonsense can overflow a sum.
	maxTokens = math.MaxInt32
)

// whole converts an amount that has been rounded, short of overflow.
func whole(amount float64) int64 { return int64(min(amount, 1<<62)) }

// isFree reports whether a model is outside key budgets and needs no reservation.
func isFree(m *config.Model) bool {
	return m.Local && (m.Price == nil || m.Price.Input == 0 && m.Price.Output == 0)
}

// topModel is the first target for complexity 5.
func topModel(cfg *config.Config) *config.Model {
	return cmp.Or(cfg.Target(cfg.ComplexityRouting["5"]), cfg.Target("claude"), cfg.Target("gemini"), cfg.Role(config.RoleDefault))
}

// scale returns what turns a price into billionths a token, for a call of this size.
func scale(p *config.Price, input int64) (in, out float64) {
	if long := p.LongContext; long.Above > 0 && input > int64(long.Above) {
		return nanoPerPrice * long.InputFactor, nanoPerPrice * long.OutputFactor
	}
	return nanoPerPrice, nanoPerPrice
}

// cost prices each class of token once, and rounds only the sum.
func cost(p *config.Price, t *tokensv1.TokenCounts) int64 {
	in, out := scale(p, t.Input)
	input := float64(t.Input-t.Cached-t.CacheWrite)*p.Input + float64(t.Cached)*p.CacheRead +
		float64(t.CacheWrite-t.CacheWriteHour)*p.CacheWrite + float64(t.CacheWriteHour)*p.CacheWriteHour
	return whole(math.Round(input*in + float64(t.Output)*p.Output*out))
}

func quotaTokens(p *config.Price, t *tokensv1.TokenCounts) int64 {
	cached := t.Cached
	if p != nil && p.CacheRead < p.Input {
		cached = whole(math.Round(float64(cached) * p.CacheRead / p.Input))
	}
	return t.Input - t.Cached + cached + t.Output
}

// reconcile makes each total cover its parts, whatever the provider reported.
func reconcile(t *tokensv1.TokenCounts) {
	for _, n := range [...]*int64{&t.Input, &t.Cached, &t.CacheWrite, &t.CacheWriteHour, &t.Output, &t.Reasoning} {
		*n = min(max(*n, 0), maxTokens)
	}
	t.CacheWrite = max(t.CacheWrite, t.CacheWriteHour)
	t.Input = max(t.Input, t.Cached+t.CacheWrite)
	t.Output = max(t.Output, t.Reasoning)
}

// charge works out what a row costs. The model is nil for a notification.
func (b *Book) charge(m *config.Model, row *tokensv1.Attempt, day *date) *tokensv1.Charge {
	if m == nil {
		return nil
	}
	if row.Tokens == nil {
		row.Tokens = new(tokensv1.TokenCounts)
	}
	reconcile(row.Tokens)
	c := &tokensv1.Charge{Day: day.day, Free: isFree(m), Unpriced: m.Price == nil, QuotaTokens: quotaTokens(m.Price, row.Tokens)}
	if c.Unpriced {
		return c
	}
	c.CostNanoUsd = cost(m.Price, row.Tokens)
	if b.top == nil || row.Operation == tokensv1.Operation_OPERATION_EMBED {
		return c
	}
	// Failed attempts and helper models are a cost of routing, which the top model alone would not have had.
	c.TopModel, c.SavingNanoUsd = b.topName, -c.CostNanoUsd
	if m == b.top || row.Operation == tokensv1.Operation_OPERATION_CHAT && row.Outcome != tokensv1.Outcome_OUTCOME_FAILED {
		c.SavingNanoUsd += cost(b.top.Price, row.Tokens)
	}
	return c
}

// A rate is the most that a call can take from a budget: a part for its input,
// and a part for each token of its output cap.
type rate struct{ input, perToken int64 }

// worstRate prices all input as its dearest class, because any of it may be cached.
func worstRate(unit tokensv1.BudgetUnit, p *config.Price, input, choices int64) rate {
	if unit == tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS {
		return rate{input, choices}
	}
	// The input may turn out to be too short for long-context prices, which may be lower.
	in, out := scale(p, input)
	in, out = max(in, nanoPerPrice), max(out, nanoPerPrice)
	return rate{
		input:    whole(math.Ceil(float64(input) * max(p.Input, p.CacheRead, p.CacheWrite, p.CacheWriteHour) * in)),
		perToken: whole(math.Ceil(float64(choices) * p.Output * out)),
	}
}

func (r rate) amount(outputCap int64) int64 { return r.input + r.perToken*outputCap }

// affords returns the largest output cap that an amount covers, or -1 if it does
// not cover the input.
func (r rate) affords(amount int64) int64 {
	switch {
	case amount < r.input:
		return -1
	case r.perToken == 0:
		return math.MaxInt64
	}
	return (amount - r.input) / r.perToken
}

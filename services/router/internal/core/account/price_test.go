package account

import (
	"math"
	"math/rand/v2"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

func TestEachClassIsChargedOnceAtItsOwnRate(t *testing.T) {
	b := openBook(t, Options{Config: policy(t, "fallback_models: [claude-haiku-5-5, unlisted]"), Peer: newTokens()})
	type counts = tokensv1.TokenCounts
	for _, tt := range []struct {
		name, target        string
		tokens              *counts
		cost, quota, saving int64
	}{
		{"caches", "claude", &counts{Input: 6010, Cached: 5000, CacheWrite: 1000, Output: 7}, 20_000 + 500_000 + 2_500_000 + 70_000, 1267, 0},
		{"hour cache", "claude", &counts{Input: 30, CacheWrite: 30, CacheWriteHour: 10}, 50_000 + 40_000, 30, 0},
		{"reasoning is part of output", "claude", &counts{Output: 10, Reasoning: 6}, 100_000, 10, 0},
		{"totals below their parts", "claude", &counts{Input: -1, Cached: 20, Reasoning: 1}, 2000 + 10_000, 2, 0},
		{"nonsense", "claude", &counts{Input: math.MaxInt64}, maxTokens * 2000, maxTokens, 0},
		{"at the long-context bound", "claude-haiku-5-5", &counts{Input: 100_000}, 1e7, 100_000, 2e8 - 1e7},
		{"past it", "claude-haiku-5-5", &counts{Input: 100_001}, 50_000_500, 100_001, 200_002_000 - 50_000_500},
		{"local", "ollama", &counts{Input: 1, Output: 1}, 0, 2, 12_000},
		{"unpriced", "unlisted", &counts{Input: 1, Output: 1}, 0, 2, 0},
	} {
		row := &tokensv1.Attempt{Tokens: tt.tokens, Outcome: tokensv1.Outcome_OUTCOME_ANSWERED}
		b.Record(b.cfg.Target(tt.target), row)
		c := row.Charge
		if c.CostNanoUsd != tt.cost || c.QuotaTokens != tt.quota || c.SavingNanoUsd != tt.saving || c.Unpriced != (tt.target == "unlisted") {
			t.Errorf("%s: charged %v; want a cost of %d, %d tokens and a saving of %d", tt.name, c, tt.cost, tt.quota, tt.saving)
		}
	}
}

func TestNoAnswerCostsMoreThanItsReservation(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		p := &config.Price{
			Input: r.Float64(), Output: r.Float64(), CacheRead: r.Float64(), CacheWrite: r.Float64(), CacheWriteHour: r.Float64(),
			LongContext: config.LongContext{Above: r.IntN(100), InputFactor: 3 * r.Float64(), OutputFactor: 3 * r.Float64()},
		}
		input, choices, outputCap := 1+r.Int64N(200), 1+r.Int64N(3), r.Int64N(200)
		used := &tokensv1.TokenCounts{Input: r.Int64N(input + 1), Output: choices * outputCap}
		used.Cached = r.Int64N(used.Input + 1)
		used.CacheWrite = r.Int64N(used.Input - used.Cached + 1)
		used.CacheWriteHour = r.Int64N(used.CacheWrite + 1)
		if got, held := cost(p, used), worstRate(tokensv1.BudgetUnit_BUDGET_UNIT_USD, p, input, choices).amount(outputCap); got > held {
			t.Fatalf("%v at %+v costs %d, and %d was reserved", used, p, got, held)
		}
		if got, held := quotaTokens(p, used), worstRate(tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS, p, input, choices).amount(outputCap); got > held {
			t.Fatalf("%v counts %d tokens, and %d were reserved", used, got, held)
		}
	}
}

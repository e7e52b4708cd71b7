// Package ledgertest makes attempts for tests and benchmarks.
package ledgertest

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

var models = []struct {
	provider, id, host string
	nanoPerToken       int64
}{
	{"ollama", "llama3.2:3b", "127.0.0.1:11434", 0},
	{"ollama", "qwen2.5:7b-instruct", "127.0.0.1:11434", 0},
	{"gemini", "gemini-3.8-flash", "generativelanguage.googleapis.com", 1500},
	{"gemini", "gemini-3.5-flash-lite", "generativelanguage.googleapis.com", 300},
	{"claude", "claude-sonnet-5-5", "api.anthropic.com", 2000},
}

// Attempt returns an answered attempt as a router would record it, on one of five
// models, with one of ten intents, by one of some keys: key0, key1 and so on.
func Attempt(r *rand.Rand, at time.Time, keys int) *tokensv1.Attempt {
	m := models[r.IntN(len(models))]
	input, output := 1+r.Int64N(4000), 1+r.Int64N(800)
	free := m.nanoPerToken == 0
	return &tokensv1.Attempt{
		RequestId: fmt.Sprintf("req_%016x%08x", r.Uint64(), r.Uint32()), Number: 1, Time: timestamppb.New(at),
		Key: fmt.Sprint("key", r.IntN(keys)), Operation: tokensv1.Operation_OPERATION_CHAT,
		Provider: m.provider, Model: m.id, AnsweredBy: m.id, Target: m.id, Host: m.host, Local: free,
		Facts: &tokensv1.Facts{
			Intent: intentv1.Intent(1 + r.IntN(10)), Score: 1 + r.Int32N(5), RequestedModel: "auto", PromptTokens: input,
		},
		PolicyHash: "5d41402abc4b2a76", RulesVersion: "b9719d911017", Level: routerv1.Level_LEVEL_NORMAL,
		Outcome: tokensv1.Outcome_OUTCOME_ANSWERED, Latency: durationpb.New(time.Duration(r.Int64N(5e9))),
		Tokens: &tokensv1.TokenCounts{Input: input, Output: output},
		Charge: &tokensv1.Charge{
			CostNanoUsd: (input + output) * m.nanoPerToken, QuotaTokens: input + output, Day: at.Format(time.DateOnly),
			Free: free, TopModel: "claude-sonnet-5-5", SavingNanoUsd: (input + output) * (2000 - m.nanoPerToken),
		},
	}
}

// Varied is like [Attempt], and also fails, is estimated, uses caches and so on.
func Varied(r *rand.Rand, at time.Time, keys int) *tokensv1.Attempt {
	a := Attempt(r, at, keys)
	rarely := func() bool { return r.IntN(5) == 0 }
	a.Outcome, a.Estimated = tokensv1.Outcome(1+r.IntN(5)), rarely()
	a.Tokens.Cached, a.Tokens.CacheWrite, a.Tokens.CacheWriteHour, a.Tokens.Reasoning = r.Int64N(9), r.Int64N(9), r.Int64N(9), r.Int64N(9)
	a.Charge.Unpriced, a.Charge.SavingNanoUsd = rarely(), r.Int64N(2e6)-1e6
	a.Facts.LocalOnly = rarely()
	for rarely() {
		a.Facts.PrivacyFindings = append(a.Facts.PrivacyFindings, &routerv1.PrivacyFinding{Category: "logs", Released: !rarely()})
	}
	if rarely() {
		a.AllowCloud = []string{"logs", "allow_local_only"}[r.IntN(2):]
	}
	if rarely() {
		a.Operation, a.Tokens, a.Charge = tokensv1.Operation_OPERATION_NOTIFICATION, nil, nil
	}
	if rarely() {
		a.Facts = nil
	}
	return a
}

// Marshal serializes attempts.
func Marshal(tb testing.TB, attempts ...*tokensv1.Attempt) [][]byte {
	tb.Helper()
	rows := make([][]byte, len(attempts))
	for i, a := range attempts {
		var err error
		if rows[i], err = proto.Marshal(a); err != nil {
			tb.Fatal(err)
		}
	}
	return rows
}

// Config loads a policy in JSON or YAML, with no environment.
func Config(tb testing.TB, policy string) *config.Config {
	tb.Helper()
	cfg, err := config.Parse("", []byte(policy), func(string) string { return "" })
	if err != nil {
		tb.Fatal(err)
	}
	return cfg
}

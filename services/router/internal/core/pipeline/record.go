package pipeline

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/telemetry"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
)

var operations = [...]tokensv1.Operation{
	llm.Chat:  tokensv1.Operation_OPERATION_CHAT,
	llm.Count: tokensv1.Operation_OPERATION_COUNT_TOKENS,
	llm.Embed: tokensv1.Operation_OPERATION_EMBED,
}

// nextRow starts the ledger's next row for this run.
func (r *Run) nextRow(operation tokensv1.Operation) *tokensv1.Attempt {
	if req := r.Request; r.facts == nil {
		r.facts = &tokensv1.Facts{
			Intent: r.Intent(), Score: r.score.GetScore(), LocalOnly: r.verdict.LocalOnly(), PrivacyFindings: r.findings(),
			Tools: len(req.Tools) > 0, Images: req.Has(llm.PartImage), RequestedModel: req.Model,
			PromptTokens: int64(r.windowNeeded()), MaxOutputTokens: int64(req.MaxTokens),
			FactorItems: complexity.Items(r.score.GetFactors()), Unscored: r.unscored,
		}
		if req.Source.Untranslatable != "" && len(r.plan.Targets) > 0 {
			r.facts.OnlyKind = string(r.FirstTarget().Model.Provider.Kind)
		}
	}
	return &tokensv1.Attempt{
		RequestId: r.ID, Number: r.rows + 1, Key: r.Caller.Name, Operation: operation, Facts: r.facts, RulesVersion: sensitive.Version(),
		TraceParent: telemetry.TraceParent(r.span),
	}
}

// newRow starts the row of the call that r.exchange is about to make.
func (r *Run) newRow(s *step) *tokensv1.Attempt {
	row := r.nextRow(operations[r.Request.Operation])
	row.Target, row.Level, row.FollowsCall = s.Name, s.level, r.calls > 0
	for _, f := range r.verdict.Findings() {
		if f.Released && !r.exchange.Local {
			row.AllowCloud = append(row.AllowCloud, string(f.Category))
		}
	}
	return row
}

func tokenCounts(u *llm.Usage) *tokensv1.TokenCounts {
	return &tokensv1.TokenCounts{
		Input: int64(u.Input), Cached: int64(u.Cached), CacheWrite: int64(u.CacheWrite), CacheWriteHour: int64(u.CacheWriteHour),
		Output: int64(u.Output), Reasoning: int64(u.Reasoning),
	}
}

// An aside is a call to a local model that served the request without answering it.
type aside struct {
	model         *config.Model
	operation     tokensv1.Operation
	input, output int64
	latency       time.Duration
	failed        bool
}

func (r *Run) recordAside(ctx context.Context, call aside) {
	row := r.nextRow(call.operation)
	r.rows++
	row.Target, row.Outcome = r.p.Config.Spelling(call.model), tokensv1.Outcome_OUTCOME_ANSWERED
	row.Time, row.Latency = timestamppb.New(time.Now().Add(-call.latency)), durationpb.New(call.latency)
	row.Tokens = &tokensv1.TokenCounts{Input: call.input, Output: call.output}
	if call.failed {
		row.Outcome, row.Failure, row.Estimated = tokensv1.Outcome_OUTCOME_FAILED, llm.Unavailable.String(), true
	}
	r.p.Book.Record(call.model, row)
	r.observe(ctx, row, nil)
}

// recordPeerCalls records what another service asked of a model. A call may be nil.
func (r *Run) recordPeerCalls(ctx context.Context, operation tokensv1.Operation, calls ...*intentv1.ModelCall) {
	for _, call := range calls {
		if call == nil {
			continue
		}
		model := r.p.Config.Target(call.GetProvider() + "/" + call.GetModel())
		if model == nil {
			r.p.Log.Warn("another service uses a model that the router's configuration lacks, so its tokens are not recorded",
				"model", call.GetModel())
			continue
		}
		r.recordAside(ctx, aside{
			model: model, operation: operation, latency: call.GetLatency().AsDuration(),
			input: call.GetInputTokens(), output: call.GetOutputTokens(), failed: call.GetFailed(),
		})
	}
}

// RecordEmbeddings records what knowledge asked of its model, outside any run. The calls
// for a request are the key's, and those made in the background are no key's.
func (p *Edition) RecordEmbeddings(ctx context.Context, key string, usage *scorerv1.ModelUsage) {
	record := func(key string, calls []*intentv1.ModelCall) {
		r := Run{Call: Call{ID: NewID(), Caller: &access.Principal{Name: key}, Request: &llm.Request{}}, p: p}
		r.recordPeerCalls(ctx, tokensv1.Operation_OPERATION_EMBED, calls...)
	}
	record(key, usage.GetCalls())
	record("", usage.GetBackgroundCalls())
}

// observe reports a finished row to telemetry. Only a call to a target has an attempt.
func (r *Run) observe(ctx context.Context, row *tokensv1.Attempt, a *attempt) {
	r.p.metrics.call(ctx, row)
	if r.span != nil {
		r.traceCall(ctx, row, a)
	}
}

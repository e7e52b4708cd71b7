package pipeline

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// Langfuse would otherwise guess a span's type, and count a request's cost twice.
const (
	langfuseType     = "langfuse.observation.type"
	langfuseMetadata = "langfuse.trace.metadata."
)

func (r *Run) startSpan(ctx context.Context) context.Context {
	if telemetry.Tracing() {
		ctx, r.span = otel.Tracer(scope).Start(ctx, "signalbox.request")
	}
	return ctx
}

func (r *Run) inSpan(ctx context.Context) context.Context {
	if r.span == nil {
		return ctx
	}
	return trace.ContextWithSpan(ctx, r.span)
}

// capturesContent is never true of a local-only request, since a collector is a cloud.
// Neither does allow_cloud release anything to one.
func (r *Run) capturesContent() bool {
	return r.span != nil && r.p.Config.Telemetry.CaptureContent && len(r.verdict.Findings()) == 0 && !r.verdict.LocalOnly() &&
		!r.verdict.HasPrivateQuote()
}

func (r *Run) endSpan() {
	if r.span == nil {
		return
	}
	defer r.span.End()
	if !r.span.IsRecording() {
		return
	}
	decision := []attribute.KeyValue{
		attribute.String("request_id", r.ID), attribute.String("intent", r.Intent().String()),
		attribute.Int("complexity", r.Score()), attribute.Bool("local_only", r.verdict.LocalOnly()),
	}
	if len(r.plan.Targets) > 0 {
		decision = append(decision, attribute.String("model", r.FirstTarget().Name), attribute.String("reason", r.reason()))
	}
	if level := r.result.Level; level != routerv1.Level_LEVEL_UNSPECIFIED {
		decision = append(decision, attribute.Int("level", LevelNumber(level)), attribute.String("cause", r.result.Cause))
	}
	all := []attribute.KeyValue{attribute.String(langfuseType, "span"), semconv.UserID(r.Caller.Name)}
	for _, kv := range decision {
		all = append(all, attribute.KeyValue{Key: "signalbox." + kv.Key, Value: kv.Value}, attribute.KeyValue{Key: langfuseMetadata + kv.Key, Value: kv.Value})
	}
	r.span.SetAttributes(all...)
	if r.result.Err != nil {
		r.span.SetStatus(codes.Error, r.result.Cause) // the message may quote the caller
	}
}

var providerNames = map[config.Kind]string{
	config.KindOllama: "ollama", config.KindGemini: "gcp.gemini", config.KindAnthropic: "anthropic", config.KindOpenAI: "openai",
}

// traceCall makes a span of a finished row.
func (r *Run) traceCall(ctx context.Context, row *tokensv1.Attempt, a *attempt) {
	operation := "chat"
	switch row.GetOperation() {
	case tokensv1.Operation_OPERATION_EMBED:
		operation = "embeddings"
	case tokensv1.Operation_OPERATION_COUNT_TOKENS:
		operation = "count_tokens"
	}
	tokens, began := row.GetTokens(), row.GetTime().AsTime()
	_, span := otel.Tracer(scope).Start(ctx, operation+" "+row.GetModel(), trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(began))
	defer span.End(trace.WithTimestamp(began.Add(row.GetLatency().AsDuration())))
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(
		attribute.String(langfuseType, "generation"),
		semconv.GenAIOperationNameKey.String(operation),
		semconv.GenAIProviderNameKey.String(providerNames[r.p.Config.Providers[row.GetProvider()].Kind]),
		semconv.GenAIRequestModel(row.GetModel()),
		semconv.ServerAddress(row.GetHost()),
		attribute.Int64("gen_ai.usage.input_tokens", tokens.GetInput()),
		attribute.Int64("gen_ai.usage.output_tokens", tokens.GetOutput()),
		attribute.Int64("gen_ai.usage.cache_read.input_tokens", tokens.GetCached()),
		attribute.Int64("gen_ai.usage.cache_creation.input_tokens", tokens.GetCacheWrite()),
		attribute.Int64("gen_ai.usage.reasoning.output_tokens", tokens.GetReasoning()),
		attribute.Float64("gen_ai.usage.cost", float64(row.GetCharge().GetCostNanoUsd())/config.NanoPerUSD),
	)
	if row.GetOutcome() == tokensv1.Outcome_OUTCOME_FAILED {
		span.SetAttributes(semconv.ErrorTypeKey.String(row.GetFailure()))
		span.SetStatus(codes.Error, row.GetFailure())
	}
	if a == nil || row.GetOutcome() != tokensv1.Outcome_OUTCOME_ANSWERED {
		return
	}
	span.SetAttributes(semconv.GenAIResponseModel(strings.ToValidUTF8(a.reply.Model, "?")), semconv.GenAIResponseFinishReasons(a.reply.Finish.String()))
	if r.capturesContent() && !a.exit.unchecked {
		span.SetAttributes(attribute.String("langfuse.observation.input", r.excerpt),
			attribute.String("langfuse.observation.output", excerpt(a.exit.text, latestBytes)))
	}
}

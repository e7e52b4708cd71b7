package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const traceParentHeader = "traceparent"

// TraceParent names a span in W3C's form, for work that is done later and elsewhere.
// It is empty for a span that is nil or not sampled.
func TraceParent(span trace.Span) string {
	if span == nil || !span.SpanContext().IsSampled() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), span), carrier)
	return carrier[traceParentHeader]
}

// Resume returns a context whose spans are children of the one that [TraceParent] named.
func Resume(ctx context.Context, traceParent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceParentHeader: traceParent})
}

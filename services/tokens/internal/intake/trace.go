package intake

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/signalbox-router/signalbox/internal/telemetry"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

// traceRecorded shows, in each request's own trace, when its attempts reached the disk.
func traceRecorded(ctx context.Context, attempts [][]byte, began time.Time) {
	if !telemetry.Tracing() {
		return
	}
	tracer := otel.Tracer("signalbox/tokens")
	var e ledger.Entry
	for _, attempt := range attempts {
		if e.Read(attempt) == nil && len(e.TraceParent) > 0 {
			_, span := tracer.Start(telemetry.Resume(ctx, string(e.TraceParent)), "signalbox.record",
				trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(began))
			span.End()
		}
	}
}

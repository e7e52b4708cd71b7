package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// observers are what the gRPC methods' observers share.
type observers struct {
	log *slog.Logger
	// spans is nil unless tracing. It has no meter, since it would build each call's labels anew.
	spans    stats.Handler
	duration metric.Float64Histogram
}

func newObservers(log *slog.Logger) (o observers, err error) {
	if o.log = log; telemetry.Tracing() {
		o.spans = discreet{otelgrpc.NewServerHandler(otelgrpc.WithMeterProvider(noop.NewMeterProvider()))}
	}
	o.duration, err = otel.Meter("signalbox").Float64Histogram("rpc.server.call.duration", metric.WithUnit("s"),
		metric.WithDescription("Duration of gRPC and REST calls."),
		metric.WithExplicitBucketBoundaries(0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10))
	return o, err
}

// An observer logs, times and traces one method's calls. It leaves out their status
// messages, which may quote the request.
type observer struct {
	observers
	call     *stats.RPCTagInfo
	measured bool
	ok       []metric.RecordOption
}

func (all observers) of(method string) *observer {
	o := &observer{observers: all, call: &stats.RPCTagInfo{FullMethodName: method}}
	o.measured, o.ok = worthObserving(o.call), o.labels(codes.OK)
	if !o.measured {
		o.spans = nil
	}
	return o
}

func (o *observer) labels(c codes.Code) []metric.RecordOption {
	return []metric.RecordOption{metric.WithAttributes(
		semconv.RPCSystemNameGRPC, semconv.RPCMethod(o.call.FullMethodName[1:]), semconv.RPCResponseStatusCode(code.Code(c).String()),
	)}
}

func (o *observer) begin(ctx context.Context) context.Context {
	if o.spans == nil {
		return ctx
	}
	return o.spans.TagRPC(ctx, o.call)
}

func (o *observer) end(ctx context.Context, began time.Time, err error) {
	took, c, level, labels := time.Since(began), codeOf(err), slog.LevelDebug, o.ok
	if c != codes.OK {
		labels = o.labels(c)
	}
	if o.measured {
		o.duration.Record(ctx, took.Seconds(), labels...)
	}
	if o.spans != nil {
		o.spans.HandleRPC(ctx, &stats.End{BeginTime: began, EndTime: began.Add(took), Error: err})
	}
	if c == codes.Internal || c == codes.Unknown || c == codes.DataLoss {
		level = slog.LevelError
	}
	if o.log.Enabled(ctx, level) {
		o.log.Log(ctx, level, "gRPC call", "method", o.call.FullMethodName, "code", c.String(), "took", took)
	}
}

func codeOf(err error) codes.Code {
	if st, ok := status.FromError(err); ok {
		return st.Code()
	}
	return status.FromContextError(err).Code()
}

// logPanic gives only the type of a value that may quote the request.
func (s *Server) logPanic(p any) {
	what := fmt.Sprintf("%T", p)
	if err, ok := p.(runtime.Error); ok {
		what = err.Error()
	}
	s.Log.Error("a handler panicked", "panic", what, "stack", string(debug.Stack()))
}

// discreet keeps status messages, which may quote the request, out of spans.
type discreet struct{ stats.Handler }

func (d discreet) HandleRPC(ctx context.Context, event stats.RPCStats) {
	if end, ok := event.(*stats.End); ok && end.Error != nil {
		bare, code := *end, codeOf(end.Error)
		bare.Error = status.Error(code, code.String())
		event = &bare
	}
	d.Handler.HandleRPC(ctx, event)
}

// worthObserving keeps the calls that are made all the time, for no request, out of traces and metrics.
func worthObserving(info *stats.RPCTagInfo) bool {
	return info.FullMethodName != tokensv1.KeySyncService_SyncKeys_FullMethodName &&
		access.AudienceOf(info.FullMethodName) != access.Anyone
}

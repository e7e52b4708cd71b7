package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
)

// A callLog writes one line for a gRPC call. It stands in for the middleware's
// logging package, which formats every call's fields even when none is logged,
// and includes the status message, which may quote the request.
type callLog struct {
	interceptors.NoopReporter
	log  *slog.Logger
	call interceptors.CallMeta
}

func (s *Server) reportCall(ctx context.Context, call interceptors.CallMeta) (interceptors.Reporter, context.Context) {
	return &callLog{log: s.Log, call: call}, ctx
}

func (c *callLog) PostCall(err error, took time.Duration) {
	code, level := codeOf(err), slog.LevelDebug
	if code == codes.Internal || code == codes.Unknown || code == codes.DataLoss {
		level = slog.LevelError
	}
	if ctx := context.Background(); c.log.Enabled(ctx, level) {
		c.log.Log(ctx, level, "gRPC call", "method", c.call.FullMethod(), "code", code.String(), "took", took)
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

// worthTracing leaves out the calls that are made all the time, for no request.
func worthTracing(info *stats.RPCTagInfo) bool {
	return info.FullMethodName != tokensv1.KeySyncService_SyncKeys_FullMethodName &&
		access.AudienceOf(info.FullMethodName) != access.Anyone
}

package router

import (
	"context"
	"time"

	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// flushTime bounds how long a report waits for this router's latest rows.
const flushTime = 2 * time.Second

// Front is where the other services register, to be served at the router's address.
// Usage that is read there includes every reply that this router has finished.
func (s *Service) Front() grpc.ServiceRegistrar { return front{s} }

type front struct{ *Service }

func (f front) RegisterService(desc *grpc.ServiceDesc, impl any) {
	if desc.ServiceName == tokensv1.UsageService_ServiceDesc.ServiceName {
		flushing := *desc
		flushing.Methods = nil
		for _, m := range desc.Methods {
			flushing.Methods = append(flushing.Methods, grpc.MethodDesc{MethodName: m.MethodName, Handler: f.flushBefore(m.Handler)})
		}
		desc = &flushing
	}
	f.srv.RegisterService(desc, impl)
}

// flushBefore flushes inside the interceptors, so only for a caller who is let in.
func (f front) flushBefore(method grpc.MethodHandler) grpc.MethodHandler {
	return func(impl any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) { //nolint:revive // gRPC's signature
		return method(impl, ctx, decode, func(ctx context.Context, req any, info *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
			return intercept(ctx, req, info, func(ctx context.Context, req any) (any, error) {
				bounded, cancel := context.WithTimeout(ctx, flushTime)
				defer cancel()
				_ = f.book.Flush(bounded) // if the service is down, the call itself says so
				return serve(ctx, req)
			})
		})
	}
}

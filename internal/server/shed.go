package server

import (
	"context"
	"slices"

	"google.golang.org/grpc"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
)

// metered has a service's unary methods claim their memory. Interceptors would come too
// late, when the message has been buffered and decoded.
func (s *Server) metered(desc *grpc.ServiceDesc) *grpc.ServiceDesc {
	metered := *desc
	metered.Methods = slices.Clone(desc.Methods)
	for i, m := range desc.Methods {
		metered.Methods[i].Handler = func(impl any, ctx context.Context, receive func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			if _, err := s.Guard.GRPC(ctx); err != nil { // a stranger gets no memory
				return nil, err
			}
			defer capacity.From(ctx).Release()
			return m.Handler(impl, ctx, func(into any) error { return capacity.Receive(ctx, receive, into) }, intercept)
		}
	}
	return &metered
}

// enter counts a caller's request. Probes, peers and operators must get through an overload.
func enter(ctx context.Context, method string) error {
	if access.AudienceOf(method) != access.Callers {
		return nil
	}
	return capacity.From(ctx).Enter().Status(ctx)
}

func shedUnary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := enter(ctx, info.FullMethod); err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

func shedStream(impl any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	ctx := stream.Context()
	defer capacity.From(ctx).Release()
	if err := enter(ctx, info.FullMethod); err != nil {
		return err
	}
	if !info.IsClientStream {
		stream = &capacity.Stream{ServerStream: stream}
	}
	return handler(impl, stream)
}

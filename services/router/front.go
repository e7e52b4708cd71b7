package router

import (
	"context"
	"time"

	"google.golang.org/grpc"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
)

// flushTime bounds how long a report waits for this router's latest rows.
const flushTime = 2 * time.Second

// Front is where the other services register, to be served at the router's address.
// Usage that is read there includes every reply that this router has finished, and
// the embedding that knowledge does there is recorded.
func (s *Service) Front() grpc.ServiceRegistrar { return front{s} }

type front struct{ *Service }

func (f front) RegisterService(desc *grpc.ServiceDesc, impl any) {
	switch desc.ServiceName {
	case tokensv1.UsageService_ServiceDesc.ServiceName:
		desc = wrapped(desc, f.flushBefore)
	case scorerv1.KnowledgeService_ServiceDesc.ServiceName:
		desc = wrapped(desc, f.recordAfter)
	}
	f.srv.RegisterService(desc, impl)
}

func (f front) flushBefore(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
	bounded, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	_ = f.book.Flush(bounded) // if the service is down, the call itself says so
	return serve(ctx, req)
}

func (f front) recordAfter(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
	reply, err := serve(ctx, req)
	if spent, ok := reply.(interface{ GetModelUsage() *scorerv1.ModelUsage }); ok {
		f.pipeline.RecordEmbeddings(ctx, access.From(ctx).Name, spent.GetModelUsage())
	}
	return reply, err
}

// wrapped puts wrap around each unary method, inside the server's checks, so it runs only for a caller who is let in.
// The server passes its validation as each handler's interceptor, which is therefore never nil.
func wrapped(desc *grpc.ServiceDesc, wrap func(context.Context, any, grpc.UnaryHandler) (any, error)) *grpc.ServiceDesc {
	clone := *desc
	clone.Methods = nil
	for _, m := range desc.Methods {
		handler := func(impl any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			return m.Handler(impl, ctx, decode, func(ctx context.Context, req any, info *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
				return intercept(ctx, req, info, func(ctx context.Context, req any) (any, error) { return wrap(ctx, req, serve) })
			})
		}
		clone.Methods = append(clone.Methods, grpc.MethodDesc{MethodName: m.MethodName, Handler: handler})
	}
	return &clone
}

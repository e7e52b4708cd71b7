package server

import (
	"context"
	"slices"
	"strings"
	"time"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	validation "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
)

// guarded returns a service whose methods check their caller, claim their memory and their
// place, and validate their request. A server's interceptors would come too late, when the
// message has been buffered and decoded.
func (s *Server) guarded(desc *grpc.ServiceDesc) *grpc.ServiceDesc {
	guarded := *desc
	guarded.Methods, guarded.Streams = slices.Clone(desc.Methods), slices.Clone(desc.Streams)
	for i, m := range desc.Methods {
		guarded.Methods[i].Handler = s.newMethod(desc, m.MethodName).unary(m.Handler)
	}
	for i, m := range desc.Streams {
		guarded.Streams[i].Handler = s.newMethod(desc, m.StreamName).stream(m)
	}
	return &guarded
}

type method struct {
	*Server
	// name is "/service/method".
	name     string
	audience access.Audience
	observer *observer
}

func (s *Server) newMethod(service *grpc.ServiceDesc, name string) *method {
	name = "/" + service.ServiceName + "/" + name
	return &method{s, name, access.AudienceOf(name), s.observers.of(name)}
}

// serve is what every call goes through. A stranger gets no memory.
func (m *method) serve(ctx context.Context, handle func(context.Context) error) (err error) {
	began := time.Now()
	ctx = m.observer.begin(ctx)
	defer func() {
		if p := recover(); p != nil {
			m.logPanic(p)
			err = status.Error(codes.Internal, "internal error")
		}
		capacity.From(ctx).Release()
		m.observer.end(ctx, began, err)
	}()
	admitted, err := m.Guard.GRPC(ctx)
	if err != nil {
		return err
	}
	return brief(handle(admitted))
}

// enter counts a caller's request. Probes, peers and operators must get through an overload.
func (m *method) enter(ctx context.Context) error {
	if m.audience != access.Callers {
		return nil
	}
	return capacity.From(ctx).Enter().Status(ctx)
}

func (m *method) unary(handler grpc.MethodHandler) grpc.MethodHandler {
	validate := validation.UnaryServerInterceptor(validator{m.audience})
	return func(impl any, ctx context.Context, receive func(any) error, _ grpc.UnaryServerInterceptor) (reply any, err error) {
		err = m.serve(ctx, func(ctx context.Context) (err error) {
			reply, err = handler(impl, ctx, func(into any) error {
				if err := capacity.Receive(ctx, receive, into); err != nil {
					return err
				}
				return m.enter(ctx)
			}, validate)
			return err
		})
		return reply, err
	}
}

func (m *method) stream(desc grpc.StreamDesc) grpc.StreamHandler {
	validate := validation.StreamServerInterceptor(validator{m.audience})
	handler := func(impl any, stream grpc.ServerStream) error {
		return m.serve(stream.Context(), func(ctx context.Context) error {
			if err := m.enter(ctx); err != nil {
				return err
			}
			stream = &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx}
			if !desc.ClientStreams {
				stream = &capacity.Stream{ServerStream: stream}
			}
			return validate(impl, stream, nil, desc.Handler)
		})
	}
	if strings.HasPrefix(m.name, "/grpc.") || m.audience == access.Peers {
		return m.standing(handler)
	}
	return handler
}

// standing ends, at shutdown, a stream that has no end of its own: a health watch,
// reflection or a peer's. It would hold up every drain.
func (s *Server) standing(handler grpc.StreamHandler) grpc.StreamHandler {
	return func(impl any, stream grpc.ServerStream) error {
		ctx, cancel := context.WithCancel(stream.Context())
		defer cancel()
		// Only returning from here wakes a handler that is waiting to receive.
		result := make(chan error, 1)
		s.busy.Add(1)
		go func() {
			defer s.busy.Add(-1)
			result <- handler(impl, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx})
		}()
		select {
		case err := <-result:
			return err
		case <-s.drained.Done():
			return status.Error(codes.Unavailable, "the server is shutting down")
		}
	}
}

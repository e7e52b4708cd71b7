// Package direct calls a process's own gRPC methods without a connection.
//
// A method gets its request, its metadata and the caller's deadline, as it would from the
// network. It gets no value from the caller's context, and so no rights from being near.
package direct

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"
)

// A Server has the methods that take one request. Register them all before the first call.
type Server struct {
	tap     tap.ServerInHandle
	methods map[string]func(*stream) error
}

// NewServer returns a server whose calls begin with tap, as with [grpc.InTapHandle].
func NewServer(tap tap.ServerInHandle) *Server {
	return &Server{tap, make(map[string]func(*stream) error)}
}

// RegisterService implements [grpc.ServiceRegistrar].
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	service := "/" + desc.ServiceName + "/"
	for _, m := range desc.Methods {
		s.methods[service+m.MethodName] = func(call *stream) error {
			reply, err := m.Handler(impl, call.ctx, call.RecvMsg, nil)
			if err != nil {
				return err
			}
			return call.SendMsg(reply)
		}
	}
	for _, m := range desc.Streams {
		if !m.ClientStreams {
			s.methods[service+m.StreamName] = func(call *stream) error { return m.Handler(impl, call) }
		}
	}
}

// A Call is one use of a method.
type Call struct {
	// Method is "/service/method".
	Method   string
	Metadata metadata.MD
	// Request becomes the method's own.
	Request proto.Message
	// Reply is lent each reply to read, until the method runs again.
	Reply func(proto.Message) error

	// The method sets Header by its first reply, and Trailer by its end.
	Header, Trailer metadata.MD
}

// Serve runs a call to its end, on this goroutine. Its error is a status.
func (s *Server) Serve(ctx context.Context, call *Call) error {
	method, known := s.methods[call.Method]
	if !known {
		return status.Errorf(codes.Unimplemented, "unknown method %s", call.Method)
	}
	ctx, cancel := context.WithCancel(valueless{ctx})
	defer cancel()
	ctx, err := s.tap(metadata.NewIncomingContext(ctx, call.Metadata), &tap.Info{FullMethodName: call.Method})
	if err == nil {
		err = method(&stream{grpc.NewContextWithServerTransportStream(ctx, transport{call}), call})
	}
	if _, isStatus := status.FromError(err); !isStatus {
		return status.FromContextError(err).Err()
	}
	return err
}

type valueless struct{ context.Context }

func (valueless) Value(any) any { return nil }

// AfterFunc spares package context a goroutine to watch the parent.
func (c valueless) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(c.Context, f) }

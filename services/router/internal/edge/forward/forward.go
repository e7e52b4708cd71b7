// Package forward lets a router that runs apart answer for its peers, so that callers
// have one address in either topology.
package forward

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// callTime keeps a frozen peer from holding a caller for good.
const callTime = time.Minute

// Register serves a service's unary methods by calling the peer. The router's own
// checks run first, and only the caller's credentials are passed on.
func Register(r grpc.ServiceRegistrar, service *grpc.ServiceDesc, peer *grpc.ClientConn) error {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.ServiceName))
	if err != nil {
		return fmt.Errorf("forward %s: %w", service.ServiceName, err)
	}
	front := &grpc.ServiceDesc{ServiceName: service.ServiceName, Metadata: service.Metadata}
	for _, m := range service.Methods {
		method := found.(protoreflect.ServiceDescriptor).Methods().ByName(protoreflect.Name(m.MethodName))
		handler, err := forwarder(method, peer)
		if err != nil {
			return fmt.Errorf("forward %s: %w", method.FullName(), err)
		}
		front.Methods = append(front.Methods, grpc.MethodDesc{MethodName: m.MethodName, Handler: handler})
	}
	r.RegisterService(front, nil)
	return nil
}

func forwarder(method protoreflect.MethodDescriptor, peer *grpc.ClientConn) (grpc.MethodHandler, error) {
	input, err := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	if err != nil {
		return nil, err
	}
	output, err := protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())
	if err != nil {
		return nil, err
	}
	info := &grpc.UnaryServerInfo{FullMethod: fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name())}
	call := func(ctx context.Context, req any) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, callTime)
		defer cancel()
		credentials := metadata.MD{}
		for _, name := range []string{"authorization", "x-api-key"} {
			credentials.Set(name, metadata.ValueFromIncomingContext(ctx, name)...)
		}
		var header, trailer metadata.MD
		reply := output.New().Interface()
		err := peer.Invoke(metadata.NewOutgoingContext(ctx, credentials), info.FullMethod, req, reply, grpc.Header(&header), grpc.Trailer(&trailer))
		if status.Code(err) == codes.Unavailable {
			_ = grpc.SetTrailer(ctx, metadata.MD{"retry-after": trailer["retry-after"]})
			return nil, status.Errorf(codes.Unavailable, "%s is not available: %s", method.Parent().Name(), status.Convert(err).Message())
		}
		delete(header, "content-type")
		_ = grpc.SetHeader(ctx, header) // it fails only when the caller has left
		return reply, err
	}
	// The server wraps every handler, and always passes its validation as intercept.
	return func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
		req := input.New().Interface()
		if err := decode(req); err != nil {
			return nil, err
		}
		return intercept(ctx, req, info, call)
	}, nil
}

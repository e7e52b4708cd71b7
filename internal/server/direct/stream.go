package direct

import (
	"context"
	"io"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
)

// A transport is a call as a [grpc.ServerTransportStream].
type transport struct{ call *Call }

func (t transport) Method() string { return t.call.Method }

func (t transport) SetHeader(md metadata.MD) error {
	t.call.Header = join(t.call.Header, md)
	return nil
}

func (t transport) SendHeader(md metadata.MD) error { return t.SetHeader(md) }

func (t transport) SetTrailer(md metadata.MD) error {
	t.call.Trailer = join(t.call.Trailer, md)
	return nil
}

func join(before, md metadata.MD) metadata.MD {
	if before == nil {
		return md
	}
	return metadata.Join(before, md)
}

// A stream is a call as a [grpc.ServerStream].
type stream struct {
	ctx  context.Context
	call *Call
}

func (s *stream) Context() context.Context        { return s.ctx }
func (s *stream) SetHeader(md metadata.MD) error  { return transport{s.call}.SetHeader(md) }
func (s *stream) SendHeader(md metadata.MD) error { return s.SetHeader(md) }
func (s *stream) SetTrailer(md metadata.MD)       { _ = transport{s.call}.SetTrailer(md) }
func (s *stream) SendMsg(m any) error             { return s.call.Reply(m.(proto.Message)) }

func (s *stream) RecvMsg(m any) error {
	if s.call.Request == nil {
		return io.EOF
	}
	Share(m.(proto.Message), s.call.Request)
	s.call.Request = nil
	return nil
}

// Share gives an empty message the fields of another of its type, and copies none of them.
func Share(empty, from proto.Message) {
	to := empty.ProtoReflect()
	for field, value := range from.ProtoReflect().Range {
		to.Set(field, value)
	}
}

package capacity

import (
	"context"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// RetryAfter is the advice to a caller who is shed.
const RetryAfter = time.Second

// A call is what the gate keeps in the context of a gRPC call.
type call struct {
	Claim
	cancel context.CancelFunc
}

type callKey struct{}

// Tap is for [grpc.InTapHandle]. Only a context that is made there can end a blocked send.
func (g *Gate) Tap(ctx context.Context, _ *tap.Info) (context.Context, error) {
	c := &call{Claim: g.Claim()}
	ctx, c.cancel = context.WithCancel(ctx)
	return context.WithValue(ctx, callKey{}, c), nil
}

// From returns the claim of a gRPC call, for its handler's goroutine; nil outside a call.
func From(ctx context.Context) *Claim {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		return &c.Claim
	}
	return nil
}

// Status returns a refusal, which may be nil, as a gRPC call's error.
func (r *Refusal) Status(ctx context.Context) error {
	switch {
	case r == nil:
		return nil
	case !r.Passing:
		return status.Error(codes.ResourceExhausted, r.message)
	}
	_ = grpc.SetTrailer(ctx, metadata.Pairs("retry-after", strconv.Itoa(int(RetryAfter/time.Second)))) // it fails only when the caller has left
	return status.Error(codes.Unavailable, r.message)
}

// Receive gets a call's message by receive, and claims its memory before decoding it.
// A message from inside the process has been claimed by its sender.
func Receive(ctx context.Context, receive func(any) error, into any) error {
	from, remote := peer.FromContext(ctx)
	if !remote {
		return receive(into)
	}
	data, err := from.LocalAddr.(inboxAddr).inbox.await(ctx, receive)
	if err != nil {
		return err
	}
	m := into.(proto.Message)
	if len(data) > firstRead {
		if refusal := From(ctx).Take(len(data) + ValueCost*protoValues(data, m.ProtoReflect().Descriptor(), 0)); refusal != nil {
			return refusal.Status(ctx)
		}
	}
	if err := proto.Unmarshal(data, m); err != nil {
		return status.Errorf(codes.InvalidArgument, "the request is not a valid message: %v", err)
	}
	return nil
}

// await returns a message's bytes. If it fails, the handler must return, which ends the receiving.
func (b *inbox) await(ctx context.Context, receive func(any) error) (data []byte, err error) {
	raw := new(emptypb.Empty) // which keeps every field, as unknown
	w := b.join()
	defer func() { b.leave(w, len(data)) }()
	received := make(chan error, 1)
	go func() { received <- receive(raw) }()
	timeout := time.NewTimer(UploadTime)
	defer timeout.Stop()
	select {
	case err := <-received:
		return raw.ProtoReflect().GetUnknown(), err
	case <-w.refused:
		return nil, w.refusal.Status(ctx)
	case <-timeout.C:
		return nil, status.Errorf(codes.DeadlineExceeded, "the request did not arrive within %v", UploadTime)
	}
}

// A Stream is a call with one request and many replies. It claims the request's memory,
// and cuts off a caller who has stopped reading.
type Stream struct {
	grpc.ServerStream
	stall *time.Timer
}

// RecvMsg implements [grpc.ServerStream].
func (s *Stream) RecvMsg(m any) error { return Receive(s.Context(), s.ServerStream.RecvMsg, m) }

// SendMsg implements [grpc.ServerStream].
func (s *Stream) SendMsg(m any) error {
	if s.stall == nil {
		s.stall = time.AfterFunc(StallTime, s.Context().Value(callKey{}).(*call).cancel)
	} else {
		s.stall.Reset(StallTime)
	}
	defer s.stall.Stop()
	return s.ServerStream.SendMsg(m)
}

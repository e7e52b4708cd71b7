package rest

import (
	"cmp"
	"context"
	"io"
	"iter"
	"net/http"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/server/direct"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

// forwarded are the only request headers that reach a service, with their names there.
var forwarded = map[string]string{
	"Authorization": "authorization", "X-Api-Key": "x-api-key",
	"Traceparent": "traceparent", "Tracestate": "tracestate", "Baggage": "baggage",
	header.Context: "x-signalbox-context", header.LocalOnly: "x-signalbox-local-only",
}

// checkedHost stands for the request's Host, which the facade has checked.
var checkedHost = []string{"localhost"}

// An exchange is the HTTP side of the call that the gateway is making.
type exchange struct {
	request, reply http.Header
	claim          *capacity.Claim
	// stop is nil unless the call is a stream.
	stop func()
}

// end lets a stream's method finish, if the gateway has stopped reading it.
func (e *exchange) end() {
	if e.stop != nil {
		e.stop()
	}
}

type exchangeKey struct{}

func withExchange(ctx context.Context, e *exchange) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// metadata replaces whatever the gateway chose.
func (e *exchange) metadata() metadata.MD {
	md := metadata.MD{":authority": checkedHost}
	for name, values := range e.request {
		if key, listed := forwarded[name]; listed {
			md[key] = values
		}
	}
	return md
}

func (e *exchange) copyToReply(md metadata.MD) {
	for name, values := range md {
		if name == "x-request-id" || name == "retry-after" || name == "content-disposition" || strings.HasPrefix(name, "x-signalbox-") {
			e.reply[http.CanonicalHeaderKey(name)] = values
		}
	}
}

// A relay stands in for the gateway's connection, and calls the server's methods directly.
// It ignores the call options, by which the gateway would get metadata to forward.
type relay struct{ srv *server.Server }

func (r relay) Invoke(ctx context.Context, method string, req, reply any, _ ...grpc.CallOption) error {
	e := exchangeOf(ctx)
	call := direct.Call{Method: method, Metadata: e.metadata(), Request: req.(proto.Message), Reply: func(m proto.Message) error {
		direct.Share(reply.(proto.Message), m)
		// The reply stays here, in both forms, for as long as the caller takes to read it.
		// It is not refused for that, since what it tells of has been done.
		e.claim.Owe(2 * proto.Size(m))
		return nil
	}}
	err := r.srv.Call(ctx, &call)
	e.copyToReply(call.Header)
	e.copyToReply(call.Trailer)
	return err
}

func (r relay) NewStream(ctx context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	e := exchangeOf(ctx)
	s := &stream{exchange: e, call: direct.Call{Method: method, Metadata: e.metadata()}}
	s.next, e.stop = iter.Pull(func(yield func(proto.Message) bool) {
		s.call.Reply = func(m proto.Message) error {
			if !yield(m) {
				return errLeft
			}
			return nil
		}
		s.err = r.srv.Call(ctx, &s.call)
	})
	return s, nil
}

var errLeft = status.Error(codes.Canceled, "the caller has left")

// A stream's method runs only while the gateway waits for its next reply.
type stream struct {
	grpc.ClientStream // nil: the gateway calls only the methods below
	exchange          *exchange
	call              direct.Call
	next              func() (proto.Message, bool)
	first             proto.Message
	err               error
}

func (s *stream) SendMsg(m any) error {
	s.call.Request = m.(proto.Message)
	return nil
}

func (s *stream) CloseSend() error { return nil }

// Header waits for the first reply. The gateway asks for it before it commits to a 200,
// so an early failure is an ordinary error.
func (s *stream) Header() (metadata.MD, error) {
	s.first, _ = s.next()
	s.exchange.copyToReply(s.call.Header)
	s.exchange.copyToReply(s.call.Trailer)
	return nil, s.err
}

func (s *stream) RecvMsg(into any) error {
	m := s.first
	if s.first = nil; m == nil {
		m, _ = s.next()
	}
	if m == nil {
		return cmp.Or(s.err, io.EOF)
	}
	direct.Share(into.(proto.Message), m)
	return nil
}

package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf16"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
)

// forwarded are the only request headers that reach a service.
var forwarded = []string{
	"Authorization", "X-Api-Key",
	"Traceparent", "Tracestate", "Baggage",
	"X-Signalbox-Context", "X-Signalbox-Local-Only",
}

// An exchange is the HTTP side of the call that the gateway is making.
type exchange struct {
	caller         *access.Principal
	request, reply http.Header
	claim          *capacity.Claim
}

type exchangeKey struct{}

func withExchange(ctx context.Context, e *exchange) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// outgoing authorises a call, and replaces whatever metadata the gateway chose.
func (e *exchange) outgoing(ctx context.Context, method string) (context.Context, error) {
	md := make(metadata.MD, 2)
	for _, name := range forwarded {
		for _, value := range e.request[name] {
			md.Append(name, toASCII(value))
		}
	}
	return metadata.NewOutgoingContext(access.With(ctx, e.caller), md), e.caller.May(method)
}

// toASCII makes a header fit for gRPC, which takes only printable ASCII. It
// escapes as JSON does, so x-signalbox-context keeps its meaning in any script.
func toASCII(value string) string {
	if !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return value
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit > '~' {
			out = fmt.Appendf(out, `\u%04x`, unit)
		} else {
			out = append(out, max(byte(unit), ' ')) // HTTP allows tabs
		}
	}
	return string(out)
}

func (e *exchange) copyToReply(md metadata.MD) {
	for name, values := range md {
		if name == "x-request-id" || name == "retry-after" || name == "content-disposition" || strings.HasPrefix(name, "x-signalbox-") {
			e.reply[http.CanonicalHeaderKey(name)] = values
		}
	}
}

func relayUnary(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	e := exchangeOf(ctx)
	ctx, err := e.outgoing(ctx, method)
	if err != nil {
		return err
	}
	var header, trailer metadata.MD
	// The gateway gets no metadata to forward. The other options, size limits among them, stay.
	kept := []grpc.CallOption{grpc.Header(&header), grpc.Trailer(&trailer)}
	for _, opt := range opts {
		switch opt.(type) {
		case grpc.HeaderCallOption, grpc.TrailerCallOption:
		default:
			kept = append(kept, opt)
		}
	}
	err = invoke(ctx, method, req, reply, conn, kept...)
	e.copyToReply(header)
	e.copyToReply(trailer)
	// The reply stays here, in both forms, for as long as the caller takes to read it.
	// It is not refused for that, since what it tells of has been done.
	if err == nil {
		e.claim.Owe(2 * proto.Size(reply.(proto.Message)))
	}
	return err
}

func relayStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	e := exchangeOf(ctx)
	ctx, err := e.outgoing(ctx, method)
	if err != nil {
		return nil, err
	}
	stream, err := open(ctx, desc, conn, method, opts...)
	if err != nil {
		return nil, err
	}
	return &peekedStream{ClientStream: stream, exchange: e}, nil
}

// A peekedStream waits for its first message when asked for its header, which the
// gateway does before it commits to a 200. An early failure is then an ordinary error.
type peekedStream struct {
	grpc.ClientStream
	exchange *exchange
	// first holds the message as unknown fields, since its type is not known yet.
	first *emptypb.Empty
	empty bool
}

func (s *peekedStream) Header() (metadata.MD, error) {
	first := new(emptypb.Empty)
	err := s.ClientStream.RecvMsg(first)
	header, _ := s.ClientStream.Header() // RecvMsg has reported any failure
	s.exchange.copyToReply(header)
	if err == nil {
		s.first = first
		return header, nil
	}
	s.exchange.copyToReply(s.Trailer())
	if s.empty = errors.Is(err, io.EOF); s.empty {
		return header, nil
	}
	return nil, err
}

func (s *peekedStream) RecvMsg(m any) error {
	if s.empty {
		return io.EOF
	}
	if first := s.first; first != nil {
		s.first = nil
		return proto.Unmarshal(first.ProtoReflect().GetUnknown(), m.(proto.Message))
	}
	return s.ClientStream.RecvMsg(m)
}

package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/replicas"
	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// pingPause is how long a connection may be silent before it is checked.
const pingPause = 10 * time.Second

// Dial returns a client of a Signalbox program, which connects when first used.
// The target is gRPC's, such as "host:port"; after "tls://" it is reached over TLS,
// trusting the system's authorities.
func Dial(target string, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	return dial(target, false, extra)
}

func dial(target string, balanced bool, extra []grpc.DialOption) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	target, secure := strings.CutPrefix(target, "tls://")
	if secure {
		transport = credentials.NewTLS(nil)
	}
	if target == "" || strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		return nil, fmt.Errorf("%q is not a gRPC address; write host:port, or tls://host:port", target)
	}
	opts := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		// Local-only text travels on these connections.
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxRequestBytes), grpc.MaxCallSendMsgSize(MaxRequestBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingPause, Timeout: pingPause}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 25 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
			MinConnectTimeout: 3 * time.Second,
		}),
	}
	if telemetry.Tracing() {
		opts = append(opts, grpc.WithStatsHandler(discreet{otelgrpc.NewClientHandler(otelgrpc.WithFilter(worthObserving))}))
	}
	if !balanced {
		return grpc.NewClient(target, append(opts, extra...)...)
	}
	target, balancing, err := replicas.Balance(target)
	if err != nil {
		return nil, err
	}
	conn, err := grpc.NewClient(target, slices.Concat(opts, balancing, extra)...)
	if err == nil {
		conn.Connect() // so that the replicas' health is known before the first call
	}
	return conn, err
}

// Dial returns a client of an inner program's replicas, which sends the service secret,
// names the caller in each call's context, and is closed with the server.
func (s *Server) Dial(target string, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	extra = append([]grpc.DialOption{grpc.WithPerRPCCredentials(access.Relay{})}, extra...)
	if s.ServiceSecret != "" {
		extra = append([]grpc.DialOption{grpc.WithPerRPCCredentials(Headers{access.SecretHeader: s.ServiceSecret})}, extra...)
	}
	conn, err := dial(target, true, extra)
	if err == nil {
		s.OnClose(conn.Close)
	}
	return conn, err
}

// Headers are sent with every call, when given to [grpc.WithPerRPCCredentials].
type Headers map[string]string

// GetRequestMetadata implements [credentials.PerRPCCredentials].
func (h Headers) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return h, nil
}

// RequireTransportSecurity implements [credentials.PerRPCCredentials].
func (Headers) RequireTransportSecurity() bool { return false }

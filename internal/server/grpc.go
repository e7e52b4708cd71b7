package server

import (
	"context"
	"net"
	"strings"
	"time"

	"buf.build/go/protovalidate"
	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	validation "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/protovalidate"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
)

const (
	// streamWorkers are goroutines that keep the stacks which a call grows. When all
	// are busy, a call gets a new one.
	streamWorkers = 64
	// Fixed flow-control windows spare the ping with which gRPC would measure each exchange.
	streamWindow, connWindow = 256 << 10, 1 << 20
)

// RegisterService makes the server a [grpc.ServiceRegistrar].
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	s.grpc.RegisterService(s.metered(desc), impl)
}

func (s *Server) setUpGRPC() error {
	validator, err := protovalidate.New()
	if err != nil {
		return err
	}
	logCalls := interceptors.CommonReportableFunc(s.reportCall)
	onPanic := recovery.WithRecoveryHandler(func(p any) error {
		s.logPanic(p)
		return status.Error(codes.Internal, "internal error")
	})
	opts := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxRequestBytes),
		grpc.MaxSendMsgSize(MaxRequestBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.InTapHandle(s.Gate.Tap),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: capacity.StallTime, Timeout: capacity.StallTime}),
		grpc.ConnectionTimeout(10 * time.Second),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingPause / 2, PermitWithoutStream: true}),
		grpc.StatsHandler(discreet{otelgrpc.NewServerHandler(otelgrpc.WithFilter(worthTracing))}),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
		grpc.ChainUnaryInterceptor(
			interceptors.UnaryServerInterceptor(logCalls),
			recovery.UnaryServerInterceptor(onPanic),
			auth.UnaryServerInterceptor(s.Guard.GRPC),
			shedUnary,
			briefUnary,
			validation.UnaryServerInterceptor(briefValidator{validator}),
		),
		grpc.ChainStreamInterceptor(
			s.endStandingStream,
			interceptors.StreamServerInterceptor(logCalls),
			recovery.StreamServerInterceptor(onPanic),
			auth.StreamServerInterceptor(s.Guard.GRPC),
			shedStream,
			briefStream,
			validation.StreamServerInterceptor(briefValidator{validator}),
		),
	}
	if s.tls != nil {
		opts = append(opts, grpc.Creds(exceptSelf{credentials.NewTLS(s.tls), s.self.Addr()}))
	}
	s.grpc = grpc.NewServer(opts...)
	s.health = health.NewServer()
	s.health.SetServingStatus("", healthv1.HealthCheckResponse_NOT_SERVING)
	healthv1.RegisterHealthServer(s, pulsing{s.health})
	reflection.Register(s.grpc)
	return nil
}

// exceptSelf leaves out TLS on the connection that never leaves the process.
type exceptSelf struct {
	credentials.TransportCredentials
	self net.Addr
}

func (c exceptSelf) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if conn.LocalAddr().Network() == c.self.Network() {
		return insecure.NewCredentials().ServerHandshake(conn)
	}
	return c.TransportCredentials.ServerHandshake(conn)
}

// endStandingStream ends, at shutdown, the streams that have no end of their own:
// health watches, reflection and those of peers. They would hold up every drain.
func (s *Server) endStandingStream(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if !strings.HasPrefix(info.FullMethod, "/grpc.") && access.AudienceOf(info.FullMethod) != access.Peers {
		return handler(srv, stream)
	}
	wrapped := middleware.WrapServerStream(stream)
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	wrapped.WrappedContext = ctx
	// Only returning from here wakes a handler that is waiting to receive.
	result := make(chan error, 1)
	s.busy.Add(1)
	go func() {
		defer s.busy.Add(-1)
		result <- handler(srv, wrapped)
	}()
	select {
	case err := <-result:
		return err
	case <-s.drained.Done():
		return status.Error(codes.Unavailable, "the server is shutting down")
	}
}

package server

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/internal/server/direct"
)

const (
	// streamWorkers are goroutines that keep the stacks which a call grows. When all
	// are busy, a call gets a new one.
	streamWorkers = 64
	// Fixed flow-control windows spare the ping with which gRPC would measure each exchange.
	streamWindow, connWindow = 256 << 10, 1 << 20
)

// RegisterService makes the server a [grpc.ServiceRegistrar]. The methods are guarded
// once, for the network and for [Server.Call] alike.
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	desc = s.guarded(desc)
	s.grpc.RegisterService(desc, impl)
	s.direct.RegisterService(desc, impl)
}

// GetServiceInfo lists the services, for reflection.
func (s *Server) GetServiceInfo() map[string]grpc.ServiceInfo { return s.grpc.GetServiceInfo() }

// Call runs one of this server's methods on this goroutine. It passes the guard like any other call.
func (s *Server) Call(ctx context.Context, call *direct.Call) error { return s.direct.Serve(ctx, call) }

func (s *Server) setUpGRPC() (err error) {
	if s.observers, err = newObservers(s.Log); err != nil {
		return err
	}
	opts := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxRequestBytes),
		grpc.MaxSendMsgSize(MaxRequestBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.InTapHandle(s.Gate.Tap),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: capacity.StallTime, Timeout: capacity.StallTime}),
		grpc.ConnectionTimeout(10 * time.Second),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingPause / 2, PermitWithoutStream: true}),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
	}
	if s.tls != nil {
		opts = append(opts, grpc.Creds(credentials.NewTLS(s.tls)))
	}
	s.grpc, s.direct = grpc.NewServer(opts...), direct.NewServer(s.Gate.Tap)
	s.health = health.NewServer()
	s.health.SetServingStatus("", healthv1.HealthCheckResponse_NOT_SERVING)
	healthv1.RegisterHealthServer(s, pulsing{s.health})
	reflection.Register(s)
	return nil
}

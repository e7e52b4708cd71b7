package server

import (
	"time"

	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/signalbox-router/signalbox/internal/server/replicas"
)

// pulsing is gRPC's health service, which repeats itself for routers, so that they can
// tell a frozen server from one that has nothing new to say.
type pulsing struct{ *health.Server }

func (p pulsing) Watch(req *healthv1.HealthCheckRequest, stream healthv1.Health_WatchServer) error {
	if req.GetService() != replicas.PulseService {
		return p.Server.Watch(req, stream)
	}
	ctx, whole := stream.Context(), new(healthv1.HealthCheckRequest)
	for beats := time.Tick(replicas.Beat); ; {
		state, err := p.Check(ctx, whole)
		if err == nil {
			err = stream.Send(state)
		}
		if err != nil {
			return err
		}
		select {
		case <-beats:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

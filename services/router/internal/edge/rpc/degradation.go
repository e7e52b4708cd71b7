package rpc

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/handoff"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// lookTime bounds the wait for an Ollama to say what it has.
const lookTime = 2 * time.Second

// Degradation serves the DegradationService.
type Degradation struct {
	routerv1.UnimplementedDegradationServiceServer
	Pipeline *pipeline.Pipeline
	Desk     *handoff.Desk
}

// GetDegradation implements [routerv1.DegradationServiceServer].
func (s *Degradation) GetDegradation(ctx context.Context, _ *routerv1.GetDegradationRequest) (*routerv1.GetDegradationResponse, error) {
	resp := &routerv1.GetDegradationResponse{Level: s.Desk.Forced(), WaitingHandoffs: s.Desk.Waiting()}
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	var looks sync.WaitGroup
	for e := range s.Pipeline.Current().Fleet.Endpoints {
		h := health(e)
		resp.Models = append(resp.Models, h)
		looks.Go(func() { h.Absence = e.Absence(ctx) })
	}
	looks.Wait()
	slices.SortFunc(resp.GetModels(), func(a, b *routerv1.ModelHealth) int {
		return cmp.Or(cmp.Compare(a.GetProvider(), b.GetProvider()), cmp.Compare(a.GetModel(), b.GetModel()))
	})
	return resp, nil
}

func health(e *upstream.Endpoint) *routerv1.ModelHealth {
	h := &routerv1.ModelHealth{
		Provider: e.Model.Provider.Name, Model: e.Model.ID, Local: e.Traits().Local, MissingKey: e.Model.Provider.MissingKey,
		BreakerOpen: e.Breaker.Open(), Queued: int32(e.Waiting()),
	}
	if latency := e.Latency(); latency > 0 {
		h.Latency = durationpb.New(latency)
	}
	if left, class := e.Parked(); left > 0 {
		h.Cause, h.Wait = class.String(), durationpb.New(left)
	} else if h.GetBreakerOpen() {
		h.Cause, h.Wait = e.LastFault().Word(), durationpb.New(e.Breaker.Wait())
	}
	return h
}

// ForceLevel implements [routerv1.DegradationServiceServer].
func (s *Degradation) ForceLevel(ctx context.Context, req *routerv1.ForceLevelRequest) (*routerv1.ForceLevelResponse, error) {
	if err := s.Desk.Force(ctx, req.GetLevel(), access.From(ctx).Name); err != nil {
		slog.Error("the level could not be stored", "error", err)
		return nil, status.Error(codes.Unavailable, "the level is unchanged, because the router's database cannot be written")
	}
	return &routerv1.ForceLevelResponse{Level: req.GetLevel()}, nil
}

// Package intent is the service that works out what a request asks for.
//
// A built-in classifier answers in microseconds, with no network. Only when it is
// unsure, and the policy names a model for the job, is that local model asked.
package intent

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent/internal/classify"
)

// A Service classifies requests. It is safe for concurrent use.
type Service struct {
	intentv1.UnimplementedIntentServiceServer

	log     *slog.Logger
	current atomic.Pointer[Edition]
}

// New returns a service that is ready at once.
func New(cfg *config.Config, log *slog.Logger) (*Service, error) {
	s := &Service{log: cmp.Or(log, slog.Default())}
	commit, err := s.Prepare(cfg)
	if err != nil {
		return nil, err
	}
	commit()
	return s, nil
}

// Register adds the service to a gRPC server.
func (s *Service) Register(r grpc.ServiceRegistrar) { intentv1.RegisterIntentServiceServer(r, s) }

// Close stops the service's background work.
func (s *Service) Close() error {
	s.Current().close()
	return nil
}

// Classify implements [intentv1.IntentServiceServer].
func (s *Service) Classify(ctx context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	return s.Current().Classify(ctx, req)
}

// Classify is [Service.Classify] under this edition's policy.
func (e *Edition) Classify(ctx context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	if req.GetText() == "" {
		return nil, status.Error(codes.InvalidArgument, "text is empty; send the user's turn")
	}
	v := e.history.Classify(req.GetText(), req.GetEarlierTurns())
	resp := &intentv1.ClassifyResponse{
		Intent: v.Intent, Confidence: round(v.Confidence), Stage: v.Stage, Evidence: v.Evidence, MayDiagnose: v.MayDiagnose,
	}
	if e.adviser != nil && v.Stage == intentv1.Stage_STAGE_BUILT_IN && v.Confidence < classify.Sure {
		e.consult(ctx, req.GetText(), resp)
	}
	return resp, nil
}

// consult lets the local model decide. It can add a chance of DIAGNOSE, but not take
// one away, because the text that it reads could talk it into that.
func (e *Edition) consult(ctx context.Context, text string, resp *intentv1.ClassifyResponse) {
	var opinion intentv1.Intent
	if opinion, resp.ModelCall = e.adviser.Ask(ctx, text); opinion == intentv1.Intent_INTENT_UNSPECIFIED {
		return
	}
	if opinion != resp.Intent {
		resp.Evidence = nil
	}
	resp.Intent, resp.Confidence, resp.Stage = opinion, classify.Sure, intentv1.Stage_STAGE_MODEL
	resp.MayDiagnose = resp.MayDiagnose || opinion == intentv1.Intent_DIAGNOSE
}

// round drops digits that would only be noise.
func round(chance float32) float64 { return math.Floor(float64(chance)*1000) / 1000 }

// Package scorer is the service that rates how much is at stake in a request.
package scorer

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/scorer/internal/infer"
	"github.com/signalbox-router/signalbox/services/scorer/internal/rule"
)

// A Service scores requests. It is safe for concurrent use.
type Service struct {
	scorerv1.UnimplementedScorerServiceServer

	rule *rule.Rule
}

// New returns a service that is ready at once.
func New(cfg *config.Config, _ *slog.Logger) (*Service, error) {
	r, err := rule.New(cfg.Complexity.Weights)
	if err != nil {
		return nil, err
	}
	return &Service{rule: r}, nil
}

// Register adds the service to a gRPC server.
func (s *Service) Register(r grpc.ServiceRegistrar) { scorerv1.RegisterScorerServiceServer(r, s) }

// Close stops the service's background work.
func (s *Service) Close() error { return nil }

// Score implements [scorerv1.ScorerServiceServer].
func (s *Service) Score(_ context.Context, req *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error) {
	var room [24]rule.Finding
	return s.rule.Score(req.GetContext(), infer.Append(room[:0], req.GetText())), nil
}

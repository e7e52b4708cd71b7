// Package scorer is the service that rates how much is at stake in a request, and
// that keeps the playbooks which lower it.
//
// Scoring needs no storage, model or network. Knowledge is a second gRPC service,
// which answers once [Service.OpenKnowledge] has given it a database.
package scorer

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	"google.golang.org/grpc"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/scorer/internal/infer"
	"github.com/signalbox-router/signalbox/services/scorer/internal/knowledge"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

// A Service scores requests. It is safe for concurrent use.
type Service struct {
	scorerv1.UnimplementedScorerServiceServer

	current   atomic.Pointer[Edition]
	knowledge *knowledge.Base
}

// New returns a service that can score at once.
func New(cfg *config.Config, log *slog.Logger) (*Service, error) {
	r, err := complexity.New(cfg.Complexity.Weights)
	if err != nil {
		return nil, err
	}
	s := &Service{knowledge: knowledge.New(cfg, log)}
	s.current.Store(&Edition{r, s.knowledge})
	return s, nil
}

// An Edition scores under one policy.
type Edition struct {
	rule      *complexity.Rule
	knowledge *knowledge.Base
}

// Current returns the edition in force.
func (s *Service) Current() *Edition { return s.current.Load() }

// Prepare readies the service for a policy, which the commit puts in force.
func (s *Service) Prepare(cfg *config.Config) (commit func(), err error) {
	r, err := complexity.New(cfg.Complexity.Weights)
	if err != nil {
		return nil, err
	}
	commitKnowledge, err := s.knowledge.Prepare(cfg)
	return func() {
		commitKnowledge()
		s.current.Store(&Edition{r, s.knowledge})
	}, err
}

// OpenKnowledge opens or creates the knowledge base, and indexes it.
func (s *Service) OpenKnowledge(ctx context.Context, storage config.Storage) error {
	db, err := database.Open(ctx, storage, "scorer", store.Schema)
	if err != nil {
		return err
	}
	if err := s.knowledge.Open(db); err != nil {
		return fmt.Errorf("open the knowledge base: %w", err)
	}
	return nil
}

// Knowledge returns the knowledge service, for direct calls. Each call's context
// names its caller, by access.With.
func (s *Service) Knowledge() scorerv1.KnowledgeServiceServer { return s.knowledge }

// Register adds both services to a gRPC server.
func (s *Service) Register(r grpc.ServiceRegistrar) {
	scorerv1.RegisterScorerServiceServer(r, s)
	scorerv1.RegisterKnowledgeServiceServer(r, s.knowledge)
}

// Close stops the service's background work, and closes the knowledge base.
func (s *Service) Close() error { return s.knowledge.Close() }

// Score implements [scorerv1.ScorerServiceServer]. The reply's evidence shares memory
// with the request.
func (s *Service) Score(ctx context.Context, req *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error) {
	return s.Current().Score(ctx, req)
}

// Score is [Service.Score] under this edition's policy.
func (e *Edition) Score(_ context.Context, req *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error) {
	var room [24]complexity.Finding
	found := infer.Append(room[:0], req.GetText())
	if c := req.GetContext(); c == nil || c.HasPlaybook == nil {
		// The playbook's address stands for it, since its title may be local-only.
		if id := e.knowledge.Match(req.GetText()); id != "" {
			found = append(found, complexity.Finding{Factor: complexity.HasPlaybook, Words: "/v1/knowledge/" + id})
		}
	}
	return e.rule.Score(req.GetContext(), found), nil
}

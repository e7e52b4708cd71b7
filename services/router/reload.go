package router

import (
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// A Classifier and a Scorer are the peers that every request asks.
type (
	Classifier = pipeline.Classifier
	Scorer     = pipeline.Scorer
)

// Judges returns those two as they are under the policy in force. A router asks after
// each reload, and keeps the answer with the rest of that policy, so that no request
// sees two. Services in its process must therefore commit before it does.
type Judges func() (Classifier, Scorer)

func (s *Service) follow(judges Judges) {
	s.srv.OnReload(func(cfg *config.Config) (func(), error) {
		commit, err := s.pipeline.Prepare(cfg)
		return func() { commit(judges()) }, err
	})
}

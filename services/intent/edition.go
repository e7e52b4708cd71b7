package intent

import (
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/intent/internal/classify"
	"github.com/signalbox-router/signalbox/services/intent/internal/localmodel"
)

// An Edition is the service under one policy.
type Edition struct {
	classifier *classify.Classifier
	history    *classify.History
	// These are nil unless the policy sets models.intent.
	model   *config.Model
	adviser *localmodel.Adviser
	server  *ollama.Watcher
}

// Current returns the edition in force.
func (s *Service) Current() *Edition { return s.current.Load() }

// Prepare readies the service for a policy, which the commit puts in force.
func (s *Service) Prepare(cfg *config.Config) (commit func(), err error) {
	classifier, err := classify.New(cfg.Intent)
	if err != nil {
		return nil, err
	}
	e := &Edition{classifier: classifier, history: classify.NewHistory(classifier), model: cfg.Role(config.RoleIntent)}
	return func() {
		old := s.Current()
		if old != nil && sameModel(old.model, e.model) {
			e.adviser, e.server = old.adviser, old.server
		} else {
			defer old.close()
			if e.model != nil {
				e.server = ollama.Watch(ollama.New(e.model.Provider))
				e.adviser = localmodel.New(e.server, e.model, s.log)
			}
		}
		s.current.Store(e)
	}, nil
}

func sameModel(a, b *config.Model) bool {
	return a != nil && b != nil && a.Same(b) && a.Concurrency == b.Concurrency
}

// close leaves a call that is under way with no second opinion, which is never an error.
func (e *Edition) close() {
	if e != nil && e.adviser != nil {
		e.adviser.Close()
		e.server.Close()
	}
}

package tokens

import "github.com/signalbox-router/signalbox/internal/config"

// Prepare readies the service for a policy, which the commit puts in force. What has
// been spent and leased is in the database, so it stays.
func (s *Service) Prepare(cfg *config.Config) (commit func(), err error) {
	return func() {
		s.policy.Store(cfg)
		s.keys.Use(cfg)
		s.ledger.Retain(cfg.Ledger.RetentionDays)
	}, nil
}

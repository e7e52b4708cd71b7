package tokens

import (
	"context"
	"errors"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/services/tokens/internal/budget"
)

// startChores starts the background work. Every replica does all of it, and any of it
// may be cut short.
func (s *Service) startChores(ctx context.Context) {
	s.repeat(ctx, "roll up the ledger", time.Minute, s.ledger.Due(), s.ledger.Fold)
	s.repeat(ctx, "remove old records", time.Hour, nil, func(ctx context.Context) error {
		return errors.Join(s.ledger.Prune(ctx), budget.Prune(ctx, s.db))
	})
	s.repeat(ctx, "look for keys that another replica has changed", time.Second, nil, s.keys.Refresh)
}

// repeat does a chore now, and then after each pause or when it is due.
func (s *Service) repeat(ctx context.Context, what string, pause time.Duration, due <-chan struct{}, chore func(context.Context) error) {
	s.chores.Go(func() {
		background.Repeat(ctx, pause, due, chore, func(err error) {
			s.log.Error("cannot "+what+"; it will be tried again", "error", err)
		})
	})
}

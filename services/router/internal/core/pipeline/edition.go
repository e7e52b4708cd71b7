package pipeline

import (
	"context"
	"sync"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/safety"
)

// An Edition is the pipeline under one policy. A run keeps the one that it began with.
type Edition struct {
	Options
	*lasting
	privacy   *privacy.Checker
	safety    *safety.Checker
	moderator *moderator // nil without models.moderator
	// byRequest is keyed by this policy's models, so it must go when they do.
	byRequest sync.Map
}

// newEdition fails on a pattern of the policy that it cannot use.
func newEdition(cfg *config.Config, state *lasting) (*Edition, error) {
	scanner, err := privacy.NewScanner(cfg.Privacy)
	if err != nil {
		return nil, err
	}
	e := &Edition{lasting: state, privacy: privacy.NewChecker(scanner, cfg.Privacy.AllowCloud)}
	e.safety, err = safety.New(scanner, cfg.Safety.Deny)
	return e, err
}

// Current returns the edition in force. Keep it for one request or job, and no longer.
func (p *Pipeline) Current() *Edition { return p.current.Load() }

// Prepare readies the edition of another policy. The commit puts it in force, with the
// peers as they are under that policy, and with the successor of the fleet.
func (p *Pipeline) Prepare(cfg *config.Config) (commit func(Classifier, Scorer), err error) {
	e, err := newEdition(cfg, &p.lasting)
	return func(intent Classifier, scorer Scorer) {
		old := p.Current()
		e.Options = old.Options
		e.Config, e.Intent, e.Scorer, e.Fleet, e.Book = cfg, intent, scorer, old.Fleet.Next(cfg), old.Book.Under(cfg)
		e.moderator = newModerator(e.Options, old.moderator)
		p.current.Store(e)
	}, err
}

// Decide is [Edition.Decide] under the policy in force.
func (p *Pipeline) Decide(ctx context.Context, call Call) (*Run, *llm.Error) {
	return p.Current().Decide(ctx, call)
}

// PeerFailed is [Edition.PeerFailed] under the policy in force.
func (p *Pipeline) PeerFailed(ctx context.Context, peer string, err error) {
	p.Current().PeerFailed(ctx, peer, err)
}

// RecordEmbeddings is [Edition.RecordEmbeddings] under the policy in force.
func (p *Pipeline) RecordEmbeddings(ctx context.Context, key string, usage *scorerv1.ModelUsage) {
	p.Current().RecordEmbeddings(ctx, key, usage)
}

// Package pipeline takes a request from its decision to its answer, whichever way
// it came in.
//
// [Pipeline.Decide] classifies, scores, scans and plans. [Run.Answer] then climbs the
// ladder of targets within one attempt allowance and one deadline. Every call to a
// provider is recorded before the reply ends, every answer leaves by one safety exit,
// and a failure is never passed off as an answer.
package pipeline

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// A Classifier works out what a request asks for.
type Classifier interface {
	Classify(context.Context, *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error)
}

// A Scorer rates how much is at stake in a request.
type Scorer interface {
	Score(context.Context, *scorerv1.ScoreRequest) (*scorerv1.ScoreResponse, error)
}

// A Desk is where people take over from models.
type Desk interface {
	// Forced returns the level that an operator has set for everyone, if any.
	// It is asked on every request.
	Forced() routerv1.Level
	// HandOff stores a request durably, and returns the receipt for its answer.
	HandOff(context.Context, Handoff) (receipt string, err error)
}

// A Handoff is a request for a person to answer.
type Handoff struct {
	RequestID, Key string
	// Text is an excerpt of the latest user turn.
	Text      string
	LocalOnly bool
	Intent    intentv1.Intent
	Score     int
	Critical  bool
	// Refused means that it was refused for safety, and must never be put to a model again.
	Refused bool
	Cause   string
}

// A Notifier tells on-call.
type Notifier interface {
	// Notify sends text that holds nothing of any request but its id. It does not block.
	Notify(text string)
}

// Options are a pipeline's parts.
type Options struct {
	Config   *config.Config
	Log      *slog.Logger
	Intent   Classifier
	Scorer   Scorer
	Fleet    *upstream.Fleet
	Book     *account.Book
	Desk     Desk
	Notifier Notifier
}

// A Pipeline serves each policy in turn. It is safe for concurrent use.
type Pipeline struct {
	lasting
	current atomic.Pointer[Edition]
}

// lasting is what no reload touches.
type lasting struct {
	metrics  *metrics
	alarms   alarms
	keyRates sync.Map // of *keyRate, by the key's name
}

// New returns a pipeline. It fails on a pattern of the configuration that it cannot use.
func New(opts Options) (*Pipeline, error) {
	p := &Pipeline{lasting: lasting{alarms: newAlarms(opts.Notifier)}}
	e, err := newEdition(opts.Config, &p.lasting)
	if err != nil {
		return nil, err
	}
	e.Options, e.moderator = opts, newModerator(opts, nil)
	p.current.Store(e)
	if p.metrics, err = newMetrics(p); err != nil {
		return nil, err
	}
	return p, nil
}

// Close stops reporting metrics. The parts stay open.
func (p *Pipeline) Close() error { return p.metrics.close() }

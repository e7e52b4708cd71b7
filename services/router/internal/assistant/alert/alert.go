// Package alert takes alerts from Alertmanager and Grafana, has them triaged, and tells on-call.
//
// A delivery is acknowledged only once it is stored, and all that follows is driven from
// the database: one router triages an alert, under a lease, and each notice is committed
// with the change that it tells of. An alert never waits long for a model, and is passed
// on even if none answers.
package alert

import (
	"context"
	"embed"
	"log/slog"
	"sync"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

//go:embed migrations
var migrations embed.FS

// Schema is the table of alerts.
var Schema = database.Schema{Name: "alert", Migrations: migrations}

// An Asker has a question answered.
type Asker interface {
	Ask(context.Context, ground.Question) (*ground.Answer, *llm.Error)
}

// A Decider applies the local-only rule without asking for an answer.
type Decider interface {
	Decide(context.Context, pipeline.Call) (*pipeline.Run, *llm.Error)
}

// Options are a service's parts.
type Options struct {
	// Config returns the settings in force.
	Config func() config.Alerts
	// DB has [Schema].
	DB      *database.DB
	Leases  *lease.Keeper
	Asker   Asker
	Decider Decider
	Outbox  notify.Outbox
	Log     *slog.Logger
}

// A Service is safe for concurrent use.
type Service struct {
	opts Options
	// storing has a place for each delivery that waits for the database.
	storing            chan struct{}
	toTriage, toPassOn background.Bell
}

// mostStoring keeps the wait for the database well within a sender's patience.
const mostStoring = 1024

// New returns a service that stores alerts. [Service.Run] does the rest.
func New(opts Options) *Service {
	return &Service{opts: opts, storing: make(chan struct{}, mostStoring), toTriage: background.NewBell(), toPassOn: background.NewBell()}
}

// Run triages alerts and passes them on, until the context ends. What it has not finished by then is done again.
func (s *Service) Run(ctx context.Context) {
	var passing sync.WaitGroup
	defer passing.Wait()
	passing.Go(func() { lease.Loop(ctx, s.toPassOn, s.opts.Log, "alerts cannot be passed on", s.passOnLate) })
	s.opts.Leases.Share(ctx, s.opts.Log, lease.Queue{Complaint: "alerts cannot be triaged", Bell: s.toTriage, Find: s.due, Do: s.triage})
}

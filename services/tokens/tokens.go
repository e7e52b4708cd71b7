// Package tokens is the service that keeps the ledger, the budgets, the API keys and the
// rpm windows that routers share.
//
// All of its state is in its database, so replicas that share one are interchangeable.
package tokens

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"google.golang.org/grpc"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/tokens/internal/budget"
	"github.com/signalbox-router/signalbox/services/tokens/internal/intake"
	"github.com/signalbox-router/signalbox/services/tokens/internal/keys"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
	"github.com/signalbox-router/signalbox/services/tokens/internal/rate"
	"github.com/signalbox-router/signalbox/services/tokens/internal/usage"
)

// A Service is safe for concurrent use.
type Service struct {
	db     *database.DB
	log    *slog.Logger
	keys   *keys.Service
	ledger *ledger.Ledger
	intake *intake.Service
	usage  *usage.Service
	rates  *rate.Service
	gauges metric.Registration
	policy atomic.Pointer[config.Config]

	stop   context.CancelFunc
	chores sync.WaitGroup
}

// New opens the database. It reads SIGNALBOX_ADMIN_KEY, whose hash it
// hands to routers with the stored keys.
func New(ctx context.Context, cfg *config.Config, storage config.Storage, log *slog.Logger) (*Service, error) {
	db, err := database.Open(ctx, storage, "tokens", keys.Schema, ledger.Schema, budget.Schema, intake.Schema, rate.Schema)
	if err != nil {
		return nil, err
	}
	s := &Service{db: db, log: log, ledger: ledger.New(db, cfg), rates: &rate.Service{DB: db}}
	if s.keys, err = keys.New(ctx, db, cfg, strings.TrimSpace(os.Getenv("SIGNALBOX_ADMIN_KEY"))); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.policy.Store(cfg)
	budgets := budget.Reporter{DB: db, Policy: s.policy.Load, Keys: s.keys}
	if s.gauges, err = budgets.Observe(otel.Meter("signalbox/tokens")); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.intake = &intake.Service{DB: db, Ledger: s.ledger, Log: log}
	s.usage = &usage.Service{Ledger: s.ledger, Budgets: budgets, Zone: cfg.Budgets.Timezone.Location(), Log: log}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.startChores(ctx)
	return s, nil
}

// Register adds what users call to a gRPC server: usage, budgets and keys.
func (s *Service) Register(r grpc.ServiceRegistrar) {
	tokensv1.RegisterUsageServiceServer(r, s.usage)
	tokensv1.RegisterKeyServiceServer(r, s.keys)
}

// RegisterInner adds what routers call when they run apart.
func (s *Service) RegisterInner(r grpc.ServiceRegistrar) {
	s.intake.Register(r)
	s.usage.RegisterHistory(r)
	tokensv1.RegisterRateServiceServer(r, s.rates)
	tokensv1.RegisterKeySyncServiceServer(r, s.keys)
}

// Keys returns the API keys, for a guard in this process.
func (s *Service) Keys() access.Source { return s.keys }

// A Ledger is LedgerService as a direct call.
type Ledger interface {
	Sync(context.Context, *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error)
}

// Ledger returns what a router in this process sends its usage to.
func (s *Service) Ledger() Ledger { return s.intake }

// Rates returns the rpm windows, for a router in this process.
func (s *Service) Rates() tokensv1.RateServiceServer { return s.rates }

// ReadHistory is HistoryService as a direct call.
func (s *Service) ReadHistory(ctx context.Context, req *tokensv1.ReadHistoryRequest, take func(*tokensv1.ReadHistoryResponse) error) error {
	return s.usage.ReadHistory(ctx, req, take)
}

// Close stops the background work and closes the database. Close routers first.
func (s *Service) Close() error {
	s.stop()
	s.chores.Wait()
	return errors.Join(s.gauges.Unregister(), s.db.Close())
}

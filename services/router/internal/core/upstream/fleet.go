package upstream

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

// A Fleet is every model of one configuration. It is safe for concurrent use.
type Fleet struct {
	// Pool shares the limits on requests a minute with other routers. It may be nil.
	Pool *admit.Pool

	cfg       *config.Config
	transport func(*config.Provider) Transport
	servers   map[*config.Provider]*server
	endpoints sync.Map // by *config.Model; stand-ins join later

	roles    atomic.Pointer[roles]
	mu       sync.Mutex
	standIns map[string]*config.Model
	limiters limiters

	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// NewFleet starts watching the providers. It waits up to a second for each Ollama to
// say what it has, so that the first request is planned as later ones are.
func NewFleet(cfg *config.Config, transport func(*config.Provider) Transport, pool *admit.Pool) *Fleet {
	f := newFleet(cfg, transport, pool, nil)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, s := range f.servers {
		if s.watcher != nil {
			_, _ = s.watcher.Fresh(ctx) // the watchers are asking side by side, and go on trying
		}
	}
	return f
}

func newFleet(cfg *config.Config, transport func(*config.Provider) Transport, pool *admit.Pool, before *Fleet) *Fleet {
	ctx, stop := context.WithCancel(context.Background())
	f := &Fleet{
		Pool: pool, cfg: cfg, transport: transport, servers: make(map[*config.Provider]*server),
		standIns: make(map[string]*config.Model), limiters: before.bequest(), stop: stop,
	}
	for _, p := range cfg.OrderedProviders() {
		s := f.newServer(p, before.serverNamed(p.Name))
		f.servers[p] = s
		for _, m := range p.Models {
			f.addEndpoint(m, before)
		}
		if s.watcher != nil {
			f.stopped.Go(func() { s.watcher.Run(ctx) })
		}
	}
	main, fast := cfg.Role(config.RoleDefault), cfg.Role(config.RoleFast)
	f.roles.Store(&roles{main: main, fast: fast, policy: plan.New(cfg, main, fast)})
	f.stopped.Go(func() { f.probe(ctx) })
	return f
}

// Close stops the background work and closes idle connections.
func (f *Fleet) Close() error {
	f.stop()
	f.stopped.Wait()
	for _, s := range f.servers {
		if s.watcher != nil {
			s.watcher.Close()
		}
		s.transport.CloseIdleConnections()
	}
	return nil
}

// Endpoint returns the endpoint of a model of the configuration or of a plan.
func (f *Fleet) Endpoint(m *config.Model) *Endpoint {
	e, _ := f.endpoints.Load(m)
	return e.(*Endpoint)
}

// Endpoints yields every endpoint, in no order.
func (f *Fleet) Endpoints(yield func(*Endpoint) bool) {
	f.endpoints.Range(func(_, e any) bool { return yield(e.(*Endpoint)) })
}

// Traits makes a Fleet a [plan.Catalog].
func (f *Fleet) Traits(m *config.Model) plan.Traits { return f.Endpoint(m).Traits() }

// Watcher returns the watcher of an Ollama provider, and nil for another kind.
func (f *Fleet) Watcher(p *config.Provider) *ollama.Watcher { return f.servers[p].watcher }

// probe checks on the models whose breakers are open, so that traffic returns by itself.
func (f *Fleet) probe(ctx context.Context) {
	tick := time.NewTicker(f.cfg.Degradation.ProbeInterval.Std())
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		var probes sync.WaitGroup
		for e := range f.Endpoints {
			if e.Breaker.Open() {
				probes.Go(func() {
					if up := e.probe(ctx); ctx.Err() == nil {
						e.Breaker.Probed(up)
					}
				})
			}
		}
		probes.Wait()
	}
}

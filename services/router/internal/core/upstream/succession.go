package upstream

import (
	"maps"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
)

// A modelName is what a model is known by from one policy to the next. With no id,
// it is a provider's whole server.
type modelName struct{ provider, id string }

// limiters outlive the policies that name them for as long as they count anything, so
// that taking a limit out and putting it back does not refill it.
type limiters map[modelName]*admit.Limiter

func (f *Fleet) tuned(name modelName, limits admit.Limits) *admit.Limiter {
	l := f.Pool.Retune(f.limiters[name], "model "+name.provider+"/"+name.id, limits)
	if l != nil {
		f.limiters[name] = l
	}
	return l
}

// Next returns the fleet of another policy, which takes this one's place: close only the
// last. Limits carry over by name, and health does where the server is the same. Calls
// that began with this fleet go on with it.
func (f *Fleet) Next(cfg *config.Config) *Fleet {
	f.stop()
	f.stopped.Wait()
	next := newFleet(cfg, f.transport, f.Pool, f)
	for _, s := range f.servers {
		heir := next.serverNamed(s.provider.Name)
		if heir == nil || heir.transport != s.transport {
			s.transport.CloseIdleConnections()
		}
		if s.watcher != nil && (heir == nil || heir.watcher != s.watcher) {
			s.watcher.CloseIdleConnections()
		}
	}
	return next
}

// bequest returns the limiters that are in use, or still count something.
func (f *Fleet) bequest() limiters {
	kept := make(limiters)
	if f == nil {
		return kept
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.Copy(kept, f.limiters)
	maps.DeleteFunc(kept, func(name modelName, l *admit.Limiter) bool {
		inUse := name.id == "" && f.serverNamed(name.provider) != nil || f.cfg.Target(name.provider+"/"+name.id) != nil
		return !inUse && l.Idle()
	})
	return kept
}

func (f *Fleet) serverNamed(name string) *server {
	if f == nil {
		return nil
	}
	return f.servers[f.cfg.Providers[name]]
}

// healthOf returns what this fleet, which may be nil, knows of another policy's model.
func (f *Fleet) healthOf(m *config.Model) *health {
	threshold, cooldown := m.Provider.CircuitBreaker.FailureThreshold, m.Provider.CircuitBreaker.RecoveryTimeout.Std()
	if f != nil {
		if old := f.cfg.Target(m.Provider.Name + "/" + m.ID); old != nil && old.Provider.SameServer(m.Provider) {
			h := f.Endpoint(old).health
			h.Breaker.Retune(threshold, cooldown)
			return h
		}
	}
	return &health{Breaker: admit.NewBreaker(threshold, cooldown)}
}

package config

import (
	"fmt"
	"slices"
)

// CheckChange says why a running program cannot go from this policy to the next, if it cannot.
func (c *Config) CheckChange(next *Config) error {
	if from, to := c.Budgets.Timezone.Location().String(), next.Budgets.Timezone.Location().String(); from != to {
		return fmt.Errorf("%s: budgets.timezone cannot change from %s to %s while running, since another day "+
			"would refill the budgets; put it back, or restart", next.Path, from, to)
	}
	return nil
}

// SameServer reports whether two providers reach one server in one way, so that
// connections to it, and what is known of its health, hold for both.
func (p *Provider) SameServer(other *Provider) bool {
	return p.Kind == other.Kind && p.BaseURL == other.BaseURL && p.Key == other.Key &&
		p.Local() == other.Local() && p.Vouched() == other.Vouched() && p.Timeouts.Connect == other.Timeouts.Connect
}

// SameModels reports whether two providers also name the same models there.
func (p *Provider) SameModels(other *Provider) bool {
	return p.SameServer(other) && slices.EqualFunc(p.Models, other.Models, func(a, b *Model) bool { return a.ID == b.ID })
}

// Same reports whether two models are one, and are called in the same way.
func (m *Model) Same(other *Model) bool {
	return m.ID == other.ID && m.ContextWindow == other.ContextWindow && m.Provider.Name == other.Provider.Name && m.Provider.SameServer(other.Provider)
}

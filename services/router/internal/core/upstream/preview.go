package upstream

import (
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

// A Preview is the routing table and the [plan.Catalog] of a policy, as of one moment.
// It has no way to make a call.
type Preview struct {
	Policy      *plan.Policy
	inventories map[*config.Provider]*ollama.Inventory
}

// Preview shows how a policy would route, by what the fleet already knows. Of an
// Ollama that the fleet does not watch, that is nothing.
func (f *Fleet) Preview(cfg *config.Config) *Preview {
	v := &Preview{inventories: make(map[*config.Provider]*ollama.Inventory)}
	if cfg == f.cfg {
		v.Policy = f.Policy()
	} else {
		v.Policy = plan.New(cfg, cfg.Role(config.RoleDefault), cfg.Role(config.RoleFast))
	}
	for _, p := range cfg.OrderedProviders() {
		for _, watched := range f.cfg.OrderedProviders() {
			if p.Kind == watched.Kind && *p.URL == *watched.URL && v.inventories[p] == nil {
				v.inventories[p] = f.servers[watched].inventory()
			}
		}
	}
	return v
}

// Traits makes a Preview a [plan.Catalog].
func (v *Preview) Traits(m *config.Model) plan.Traits {
	return traitsOf(m, WireOf(m.Provider.Kind), v.inventories[m.Provider])
}

// Inventory returns what an Ollama provider has; nil if nothing is known.
func (v *Preview) Inventory(p *config.Provider) *ollama.Inventory { return v.inventories[p] }

// WireOf returns the format that a kind of provider speaks. None speaks [llm.WireNative].
func WireOf(kind config.Kind) llm.Wire {
	if codec := codecs[kind]; codec != nil {
		return codec.Wire()
	}
	return llm.WireNative
}

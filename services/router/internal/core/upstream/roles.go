package upstream

import (
	"cmp"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

// roles is the routing table as of one inventory of the built-in Ollama.
type roles struct {
	inventory  *ollama.Inventory
	main, fast *config.Model
	policy     *plan.Policy
}

// Policy returns the routing table in force.
func (f *Fleet) Policy() *plan.Policy { return f.currentRoles().policy }

// Role returns the model that fills a role now, which may be a stand-in; or nil.
func (f *Fleet) Role(role config.Role) *config.Model {
	switch role {
	case config.RoleDefault:
		return f.currentRoles().main
	case config.RoleFast:
		return f.currentRoles().fast
	}
	return f.cfg.Role(role)
}

// currentRoles lets an installed model stand in for a missing one, but only under
// the built-in policy: a file's choice of model is never second-guessed.
func (f *Fleet) currentRoles() *roles {
	current := f.roles.Load()
	if f.cfg.Path != "" {
		return current
	}
	main, fast := f.cfg.Role(config.RoleDefault), f.cfg.Role(config.RoleFast)
	inventory := f.servers[main.Provider].inventory()
	if inventory == current.inventory {
		return current
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	usable := func(m *config.Model) *config.Model {
		if _, err := inventory.LocalName(m.ID); err != nil {
			return nil
		}
		return m
	}
	next := &roles{inventory: inventory, main: usable(main), policy: current.policy}
	if next.main == nil {
		next.main = cmp.Or(f.standIn(main, inventory), main)
	}
	next.fast = cmp.Or(usable(fast), usable(next.main), fast)
	if next.main != current.main || next.fast != current.fast {
		next.policy = plan.New(f.cfg, next.main, next.fast)
	}
	f.roles.Store(next)
	return next
}

// standIn returns the installed model that takes a missing one's place, or nil.
func (f *Fleet) standIn(missing *config.Model, inventory *ollama.Inventory) *config.Model {
	id := inventory.StandIn()
	if id == "" {
		return nil
	}
	if m := cmp.Or(f.cfg.Target(missing.Provider.Name+"/"+id), f.standIns[id]); m != nil {
		return m
	}
	m := *missing
	m.ID = id
	f.standIns[id] = &m
	f.addEndpoint(&m, nil)
	return &m
}

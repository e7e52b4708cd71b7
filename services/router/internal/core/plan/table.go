package plan

import (
	"slices"
	"strconv"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

// A Target is a model, under the name by which the policy or the caller chose it.
type Target struct {
	Name  string
	Model *config.Model
}

// A Policy is the routing table of one configuration. It never changes.
type Policy struct {
	cfg        *config.Config
	main, fast Target
	rows       [intentv1.Intent_UNKNOWN + 1][maxScore + 1]row
	// routed holds every target of every row, the two roles first.
	routed []Target
}

const maxScore = 5

type row struct {
	targets []Target
	// byIntent means that the intent, and not the score, chose the first target.
	byIntent bool
}

// New builds the table. main and fast are the models in the roles "default" and
// "fast", which may be nil, or stand in for the configured ones.
func New(cfg *config.Config, main, fast *config.Model) *Policy {
	p := &Policy{cfg: cfg}
	p.main, p.fast = p.byID(main), p.byID(fast)
	gemini, claude := p.provider("gemini"), p.provider("claude")
	byScore := [maxScore + 1][]Target{
		1: {p.fast, p.main, gemini, claude},
		2: {p.main, p.fast, gemini, claude},
		3: {p.main, gemini, claude},
		4: {gemini, claude, p.main},
		5: {claude, gemini, p.main},
	}
	byIntent := map[intentv1.Intent][]Target{
		intentv1.Intent_DIAGNOSE:    {p.main, p.fast},
		intentv1.Intent_CODE_REVIEW: {p.main, p.fast, gemini, claude},
		intentv1.Intent_QUERY:       {p.fast, p.main, gemini, claude},
	}
	p.routed = []Target{p.main, p.fast}
	for score := 1; score <= maxScore; score++ {
		key := strconv.Itoa(score)
		scoreRow := p.override(byScore[score], cfg.ComplexityRouting[key], key)
		for i := range p.rows {
			intent := intentv1.Intent(i)
			first, builtIn := cfg.IntentOverrides[intent.String()], byIntent[intent]
			r := row{targets: scoreRow, byIntent: first != ""}
			if len(builtIn) > 0 && builtIn[0].Model != nil {
				r = row{targets: builtIn, byIntent: true}
			}
			if intent == intentv1.Intent_DIAGNOSE { // clouds among these are skipped unless allow_cloud releases it
				r.targets = slices.Concat(r.targets, scoreRow)
			}
			r.targets = p.expand(p.override(r.targets, first, intent.String()))
			p.rows[i][score] = r
			p.routed = append(p.routed, r.targets...)
		}
	}
	p.routed = distinct(p.routed)
	return p
}

// override applies a file's first target and fallbacks to a built-in row.
func (p *Policy) override(targets []Target, first, key string) []Target {
	if first != "" {
		targets = slices.Concat([]Target{p.named(first)}, targets)
	}
	targets = distinct(targets)
	names, replaced := p.cfg.Fallbacks[key]
	if !replaced {
		return targets
	}
	targets = targets[:min(len(targets), 1)]
	for _, name := range names {
		targets = append(targets, p.named(name))
	}
	return targets
}

// expand puts each provider's fallback_models after its own model.
func (p *Policy) expand(targets []Target) []Target {
	var out []Target
	for _, t := range targets {
		out = append(out, t)
		if provider := t.Model.Provider; t.Model.ID == provider.Model {
			for _, id := range provider.FallbackModels {
				out = append(out, p.byID(p.cfg.Target(provider.Name+"/"+id)))
			}
		}
	}
	return distinct(out)
}

// distinct returns the targets that exist, each once, in a new slice.
func distinct(targets []Target) []Target {
	var out []Target
	for _, t := range targets {
		if t.Model != nil && !includes(out, t.Model) {
			out = append(out, t)
		}
	}
	return out
}

func includes(targets []Target, m *config.Model) bool {
	return slices.ContainsFunc(targets, func(t Target) bool { return t.Model == m })
}

func (p *Policy) named(name string) Target {
	if m := p.cfg.Target(name); m != nil {
		return Target{name, m}
	}
	for _, standIn := range []Target{p.main, p.fast} {
		if standIn.Name == name {
			return standIn
		}
	}
	return Target{}
}

func (p *Policy) provider(name string) Target {
	if p.cfg.Providers[name] == nil {
		return Target{}
	}
	return p.named(name)
}

func (p *Policy) byID(m *config.Model) Target {
	switch {
	case m == nil:
		return Target{}
	case p.cfg.Target(m.ID) == nil: // a stand-in, which the configuration does not know
		return Target{m.ID, m}
	}
	return Target{p.cfg.Spelling(m), m}
}

// Routed lists every target that a routed request can reach.
func (p *Policy) Routed() []Target { return p.routed }

// Named lists every target that a caller can name.
func (p *Policy) Named() []Target {
	var targets []Target
	for _, name := range slices.Concat(p.cfg.TargetNames(), []string{p.main.Name, p.fast.Name}) {
		if t := p.named(name); t.Model != nil && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets
}

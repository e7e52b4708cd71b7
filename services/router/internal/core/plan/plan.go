// Package plan turns what is known of a request into an ordered list of the
// targets that may answer it.
//
// Planning is a pure function of the policy, the request's facts and the models'
// traits. It reads no text and calls nothing, so recorded facts can be planned again.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// Facts is all that planning knows of a request.
type Facts struct {
	// Model is what the caller asked for.
	Model  string
	Embed  bool
	Intent intentv1.Intent
	Score  int

	LocalOnly bool
	// WhyLocal gives the reason for LocalOnly. It is asked only to word a refusal.
	WhyLocal fmt.Stringer
	// Allowed lists the targets that the caller's key may use; empty allows all.
	Allowed []string

	Tools, Images bool
	// InputTokens is a low estimate.
	InputTokens int
	// Untranslatable names something that only a provider speaking Wire can take.
	Untranslatable string
	Wire           llm.Wire
}

// Traits is what a model can do, as far as is known now.
type Traits struct {
	Local         bool
	Window        int // zero if unknown
	Tools, Images bool
	Wire          llm.Wire
}

// A Catalog knows the traits of each model.
type Catalog interface{ Traits(*config.Model) Traits }

// A Plan is the targets to try, in order. There is at least one.
type Plan struct {
	Targets []Target
	Skipped []Skip
	Basis   Basis
}

// Basis is what chose a plan's first target.
type Basis uint8

// The bases.
const (
	ByScore Basis = iota
	ByIntent
	ByName
	// ByTools means that a request with tools was moved up from the fast model.
	ByTools
)

// Plan returns the plan for a request, or the reason why there can be none.
func (p *Policy) Plan(f *Facts, catalog Catalog) (Plan, *llm.Error) {
	named, err := p.Resolve(f, catalog)
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	var candidates []Target
	switch {
	case named.Model == nil:
		candidates, plan.Basis = p.route(f)
	case f.Embed: // another model's vectors would not be comparable
		candidates, plan.Basis = []Target{named}, ByName
	default:
		candidates, plan.Basis = p.expand([]Target{named}), ByName
	}
	plan.Targets = make([]Target, 0, len(candidates))
	for _, t := range candidates {
		if skip, ok := check(t, catalog.Traits(t.Model), f); ok {
			plan.Targets = append(plan.Targets, t)
		} else {
			plan.Skipped = append(plan.Skipped, skip)
		}
	}
	if plan.Basis != ByName && f.LocalOnly {
		for _, t := range p.routed {
			if _, ok := check(t, catalog.Traits(t.Model), f); ok && !includes(plan.Targets, t.Model) {
				plan.Targets = append(plan.Targets, t)
			}
		}
	}
	if len(plan.Targets) == 0 {
		return plan, noTarget(plan.Skipped, f)
	}
	return plan, nil
}

func (p *Policy) route(f *Facts) ([]Target, Basis) {
	intent := f.Intent
	if intent < 0 || int(intent) >= len(p.rows) { // a newer intent service may know more
		intent = intentv1.Intent_UNKNOWN
	}
	r := p.rows[intent][min(max(f.Score, 1), maxScore)]
	switch {
	case f.Tools && len(r.targets) > 0 && r.targets[0].Model == p.fast.Model && p.fast.Model != p.main.Model:
		return distinct(slices.Concat([]Target{p.main}, r.targets)), ByTools
	case r.byIntent:
		return r.targets, ByIntent
	}
	return r.targets, ByScore
}

var stockPrefixes = []string{"gpt-", "claude-", "gemini-"}

// Resolve returns the target that the caller named, or none for a routed request.
func (p *Policy) Resolve(f *Facts, catalog Catalog) (Target, *llm.Error) {
	name := cmp.Or(p.cfg.Aliases[f.Model], f.Model, config.Auto)
	if name == config.Auto || name == config.Auto+":latest" { // Ollama's clients add the tag
		if !f.Embed {
			return Target{}, nil
		}
		name = p.byID(p.cfg.Role(config.RoleEmbedding)).Name
		if name == "" {
			return Target{}, llm.Errorf(llm.CodeNoTarget, "no embedding model is configured; set models.embedding on a provider")
		}
	}
	t := p.named(name)
	if t.Model == nil {
		other, tagged := strings.CutSuffix(name, ":latest")
		if !tagged {
			other += ":latest"
		}
		t = p.named(other)
	}
	switch {
	case t.Model == nil:
		if !f.Embed && slices.ContainsFunc(stockPrefixes, func(s string) bool { return strings.HasPrefix(name, s) }) {
			return Target{}, nil
		}
		return t, &llm.Error{Code: llm.CodeModelNotFound, Param: "model", Message: fmt.Sprintf("the model %.100q is not configured; %s",
			name, config.Suggest(name, append([]string{config.Auto}, p.cfg.TargetNames()...)))}
	case !Allows(f.Allowed, t):
		return t, llm.Errorf(llm.CodeForbidden, "this key may not use %q; it may use %s", name, strings.Join(f.Allowed, ", "))
	case !f.LocalOnly || catalog.Traits(t.Model).Local:
		return t, nil
	case f.Embed:
		return t, llm.Errorf(llm.CodeForbidden, "%q is in a cloud, and this request must stay local because %s; use a local embedding model", name, f.WhyLocal)
	case f.Model == t.Model.Provider.Name:
		return t, llm.Errorf(llm.CodeForbidden, `%q is a cloud provider, and this request must stay local because %s; use the model "auto" or a local one, `+
			"take that content out, or have an admin release diagnoses, logs or attachments with allow_cloud", name, f.WhyLocal)
	}
	return Target{}, nil
}

// Allows reports whether a key's list of targets, empty for all, includes t.
func Allows(allowed []string, t Target) bool {
	provider, id := t.Model.Provider.Name, t.Model.ID
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(name string) bool {
		return name == provider || name == id || name == provider+"/"+id
	})
}

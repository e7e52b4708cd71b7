package routes

import (
	"maps"
	"slices"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
)

// A catalog lists the names that a caller can use as a model.
type catalog struct{ *pipeline.Edition }

// cataloged serves a route from the catalog of the policy in force.
func cataloged(p *pipeline.Pipeline, serve func(catalog, *dialect.Exchange) *llm.Error) func(*dialect.Exchange) *llm.Error {
	return func(x *dialect.Exchange) *llm.Error { return serve(catalog{p.Current()}, x) }
}

func (c catalog) list(x *dialect.Exchange) *llm.Error {
	if fromAnthropic(x.Request) {
		anthropic.WriteModels(&x.Encoder, c.models(x.Caller))
	} else {
		openai.WriteModels(&x.Encoder, c.models(x.Caller))
	}
	x.Reply()
	return nil
}

func (c catalog) get(x *dialect.Exchange) *llm.Error {
	model, err := c.model(x.Caller, x.Request.PathValue("name"))
	if err != nil {
		return err
	}
	if fromAnthropic(x.Request) {
		anthropic.WriteModel(&x.Encoder, model)
	} else {
		openai.WriteModel(&x.Encoder, model)
	}
	x.Reply()
	return nil
}

func (c catalog) tags(x *dialect.Exchange) *llm.Error {
	ollama.WriteTags(&x.Encoder, c.models(x.Caller))
	x.Reply()
	return nil
}

func (c catalog) show(x *dialect.Exchange) *llm.Error {
	body, err := x.Body()
	if err != nil {
		return err
	}
	name := ollama.ShowName(body)
	if name == "" {
		return &llm.Error{Code: llm.CodeInvalid, Param: "model", Message: "model: is missing, or is not a string"}
	}
	model, err := c.model(x.Caller, name)
	if err != nil {
		return err
	}
	ollama.WriteShow(&x.Encoder, model)
	x.Reply()
	return nil
}

func (c catalog) models(caller *access.Principal) (models []dialect.Model) {
	names := []string{config.Auto}
	for _, t := range c.Fleet.Policy().Named() {
		if c.usable(caller, t) {
			names = append(names, t.Name)
		}
	}
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(c.Config.Aliases))) {
		listed := slices.ContainsFunc(models, func(m dialect.Model) bool { return m.Name == name })
		if model, err := c.model(caller, name); err == nil && !listed {
			models = append(models, model)
		}
	}
	return models
}

func (c catalog) usable(caller *access.Principal, t plan.Target) bool {
	return plan.Allows(caller.Targets, t) && !t.Model.Provider.MissingKey && (!caller.LocalOnly || c.Fleet.Traits(t.Model).Local)
}

func (c catalog) model(caller *access.Principal, name string) (dialect.Model, *llm.Error) {
	t, err := c.Fleet.Policy().Resolve(&plan.Facts{Model: name, Allowed: caller.Targets}, c.Fleet)
	if err != nil {
		return dialect.Model{}, err
	}
	if t.Model == nil {
		return c.routed(caller, name), nil
	}
	traits := c.Fleet.Traits(t.Model)
	return dialect.Model{
		Name: name, Owner: t.Model.Provider.Name, Window: traits.Window, Tools: traits.Tools, Images: traits.Images,
		Embedding: t.Model.ID == t.Model.Provider.Roles.Embedding,
	}, nil
}

// routed describes "auto". Any conversation may turn local-only, so the window that
// a client can count on is the largest local one.
func (c catalog) routed(caller *access.Principal, name string) dialect.Model {
	model := dialect.Model{Name: name, Owner: "signalbox"}
	var local, anywhere int
	for _, t := range c.Fleet.Policy().Routed() {
		if !c.usable(caller, t) {
			continue
		}
		traits := c.Fleet.Traits(t.Model)
		model.Tools, model.Images = model.Tools || traits.Tools, model.Images || traits.Images
		if anywhere = max(anywhere, traits.Window); traits.Local {
			local = max(local, traits.Window)
		}
	}
	if model.Window = local; local == 0 {
		model.Window = anywhere
	}
	return model
}

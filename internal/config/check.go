package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
)

// Auto is the model name that asks for routing.
const Auto = "auto"

var (
	scores  = []string{"1", "2", "3", "4", "5"}
	envName = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_]*)?$`)
)

// IntentNames lists the ten intents.
func IntentNames() []string {
	var names []string
	for i := intentv1.Intent_RESTART; i <= intentv1.Intent_UNKNOWN; i++ {
		names = append(names, i.String())
	}
	return names
}

// CanonicalIntent spells an intent as the API does: "code review" is CODE_REVIEW.
func CanonicalIntent(name string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToUpper(strings.TrimSpace(name)))
}

// canonicalKeys respells a map's keys, and reports those that are not valid.
func canonicalKeys[V any](f *faults, path string, m map[string]V, what string, valid []string) map[string]V {
	out := make(map[string]V, len(m))
	for key, value := range m {
		name := CanonicalIntent(key)
		if _, repeated := out[name]; repeated {
			f.add(path+"."+name, "is set twice; remove one of the two")
		} else if !slices.Contains(valid, name) {
			f.add(path+"."+key, "is not %s; %s", what, Suggest(key, valid))
			continue
		}
		out[name] = value
	}
	return out
}

func (c *Config) checkRouting(f *faults) {
	c.ComplexityRouting = canonicalKeys(f, "complexity_routing", c.ComplexityRouting, "a score from 1 to 5", scores)
	c.IntentOverrides = canonicalKeys(f, "intent_overrides", c.IntentOverrides, "an intent", IntentNames())
	c.Fallbacks = canonicalKeys(f, "fallbacks", c.Fallbacks, "a score or an intent", slices.Concat(scores, IntentNames()))

	for key, name := range c.ComplexityRouting {
		c.ComplexityRouting[key] = c.checkTarget(f, "complexity_routing."+key, name, key)
	}
	for key, name := range c.IntentOverrides {
		c.IntentOverrides[key] = c.checkTarget(f, "intent_overrides."+key, name, key)
	}
	for key, names := range c.Fallbacks {
		for i, name := range names {
			names[i] = c.checkTarget(f, fmt.Sprintf("fallbacks.%s[%d]", key, i), name, key)
		}
	}
	for alias, name := range c.Aliases {
		switch {
		case alias == Auto || c.Target(alias) != nil:
			f.add("aliases."+alias, "already means something else; give the alias another name")
		case strings.EqualFold(strings.TrimSpace(name), Auto):
			c.Aliases[alias] = Auto
		default:
			c.Aliases[alias] = c.checkTarget(f, "aliases."+alias, name, "")
		}
	}
}

// checkTarget checks a target in the row for a score or intent, and returns it
// as the provider or model is spelled where it is declared.
func (c *Config) checkTarget(f *faults, path, name, row string) string {
	name = strings.TrimSpace(name)
	if c.Target(name) == nil {
		names := c.TargetNames()
		i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		if i < 0 {
			f.add(path, "%q is neither a provider nor a model that a provider names; %s", name, Suggest(name, names))
			return name
		}
		name = names[i]
	}
	// A fallback is only skipped, so a team that has released diagnosis may list a cloud there.
	released := strings.HasPrefix(path, "fallbacks") &&
		slices.ContainsFunc(c.Privacy.AllowCloud, func(s string) bool { return strings.EqualFold(s, "diagnose") })
	if row == intentv1.Intent_DIAGNOSE.String() && !c.Target(name).Local && !released {
		f.add(path, "%q is a cloud model, and DIAGNOSE never goes to a cloud; name a local model, "+
			"or set \"local\": true on its provider if that is your own server", name)
	}
	return name
}

// TargetNames lists the providers' names and their models' ids.
func (c *Config) TargetNames() []string {
	var names []string
	for _, p := range c.providers {
		if p.Model != "" {
			names = append(names, p.Name)
		}
		for _, m := range p.Models {
			names = append(names, c.Spelling(m))
		}
	}
	return slices.Compact(names)
}

func (c *Config) checkSections(f *faults) {
	for _, p := range c.providers {
		c.checkProvider(f, p)
	}
	c.Intent.Keywords = canonicalKeys(f, "intent.keywords", c.Intent.Keywords, "an intent", IntentNames())
	for intent, words := range c.Intent.Keywords {
		checkNotBlank(f, "intent.keywords."+intent, words)
	}
	for i := range c.Intent.Examples {
		e, path := &c.Intent.Examples[i], fmt.Sprintf("intent.examples[%d]", i)
		if e.Intent = CanonicalIntent(e.Intent); !slices.Contains(IntentNames(), e.Intent) {
			f.add(path+".intent", "%q is not an intent; %s", e.Intent, Suggest(e.Intent, IntentNames()))
		}
		if strings.TrimSpace(e.Text) == "" {
			f.add(path+".text", "is empty; write the request")
		}
	}
	for i, written := range c.Privacy.AllowCloud {
		name := strings.ToLower(strings.TrimSpace(written))
		if c.Privacy.AllowCloud[i] = name; !slices.Contains(Releasable, name) {
			f.add(fmt.Sprintf("privacy.allow_cloud[%d]", i), "%q cannot be released; %s", written, Suggest(name, Releasable))
		}
	}
	checkNotBlank(f, "privacy.exempt", c.Privacy.Exempt)
	checkPatterns(f, "privacy.patterns", c.Privacy.Patterns)
	checkPatterns(f, "safety.deny", c.Safety.Deny)
	c.Alerts.check(f)
	c.Chat.check(f)
	if c.Degradation.MaxAttempts < 1 {
		f.add("degradation.max_attempts", "must be 1 or more")
	}
	if c.Ledger.RetentionDays < 1 {
		f.add("ledger.retention_days", "must be 1 or more")
	}
}

func (c *Config) checkProvider(f *faults, p *Provider) {
	checkNotBlank(f, p.path("fallback_models"), p.FallbackModels)
	// These two read every request, the local-only ones too.
	for _, role := range []Role{RoleIntent, RoleModerator} {
		if id := p.Roles.id(role); id != "" && (p.Kind != KindOllama || !c.Target(p.Name+"/"+id).Local) {
			f.add(p.path("models."+string(role)), "%q would see local-only text; name a model that runs on a local Ollama", id)
		}
	}
	for key, usd := range map[string]*float64{"daily_usd": p.DailyUSD, "monthly_usd": p.MonthlyUSD} {
		if usd != nil && *usd < 0 {
			f.add(p.path(key), "must be zero or more")
		}
	}
	checkPrice(f, p.path("price"), p.Price)
	for id, s := range p.ModelSettings {
		checkPrice(f, p.path("model_settings."+id+".price"), s.Price)
		if p.Kind == KindOllama && (s.Concurrency != 0 || s.Queue != nil) {
			f.add(p.path("model_settings."+id), "Ollama's concurrency and queue hold for the whole server; set them on the provider")
		}
	}
}

func checkPrice(f *faults, path string, p *Price) {
	if p != nil && min(p.Input, p.Output, p.CacheRead, p.CacheWrite, p.CacheWriteHour,
		p.LongContext.InputFactor, p.LongContext.OutputFactor) < 0 {
		f.add(path, "must not be negative; write USD per million tokens")
	}
}

func checkNotBlank(f *faults, path string, items []string) {
	for i, item := range items {
		if strings.TrimSpace(item) == "" {
			f.add(fmt.Sprintf("%s[%d]", path, i), "is empty; remove it")
		}
	}
}

func checkPatterns(f *faults, path string, patterns []string) {
	for i, pattern := range patterns {
		at := fmt.Sprintf("%s[%d]", path, i)
		if re, err := regexp.Compile(pattern); err != nil {
			f.add(at, "is not a regular expression in RE2 syntax: %v", err)
		} else if re.MatchString("") {
			f.add(at, "matches empty text, and so every text; make it more specific")
		}
	}
}

func (c *Config) warn(f *faults) {
	note := func(path, format string, args ...any) {
		c.Warnings = append(c.Warnings, f.describe(path, format, args...))
	}
	routed := make(map[*Provider]bool)
	for _, name := range slices.Concat(slices.Concat(slices.Collect(maps.Values(c.Fallbacks))...),
		slices.Collect(maps.Values(c.ComplexityRouting)), slices.Collect(maps.Values(c.IntentOverrides))) {
		routed[c.Target(name).Provider] = true
	}
	if len(routed) == 0 && c.Role(RoleDefault) == nil && c.Target("gemini") == nil && c.Target("claude") == nil {
		note("complexity_routing", `no provider is routed to, so the model "auto" will be refused; name one here for each score`)
	}
	for _, p := range c.providers {
		for _, m := range p.Models {
			if fate, instead := retirement(m.ID); fate != "" {
				note("providers."+p.Name, "the model %q %s; use %q", m.ID, fate, instead)
			} else if m.Price == nil {
				note("providers."+p.Name, "the model %q has no price, so its cost shows as unpriced and no USD budget can cover it; set price", m.ID)
			}
		}
	}
}

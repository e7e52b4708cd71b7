package config

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

func newDefault(path string) *Config {
	return &Config{
		Path: path,
		Complexity: Complexity{Weights{
			AffectedServices: 0.5, Metrics: 0.3, CrossNamespace: 1, CrossCluster: 2, StatefulResource: 1,
			DatabaseOperation: 1.5, Severity: 1, HasPlaybook: -0.5, RequiresMultisig: 1,
		}},
		// The vendors' SDKs give up after ten minutes; they should hear why first.
		Degradation: Degradation{Deadline: Duration(9 * time.Minute), MaxAttempts: 8, ProbeInterval: Duration(10 * time.Second)},
		Alerts:      Alerts{TriageWait: Duration(30 * time.Second), Concurrency: 4, Backlog: 1000},
		Chat:        Chat{Retention: Duration(30 * 24 * time.Hour), BackgroundLearning: true},
		Ledger:      Ledger{RetentionDays: 90},
	}
}

// maxNames bounds the models of one provider, since plans compare each with each.
const maxNames = 1000

// vendors holds what a provider of each kind is when the file says no more.
var vendors = map[Kind]struct{ baseURL, keyEnv, model string }{
	KindOllama:    {},
	KindGemini:    {"https://generativelanguage.googleapis.com", "GEMINI_API_KEY", defaultGemini},
	KindAnthropic: {"https://api.anthropic.com", "ANTHROPIC_API_KEY", defaultClaude},
	KindOpenAI:    {"https://api.openai.com/v1", "OPENAI_API_KEY", ""},
}

var kindByName = map[string]Kind{
	"ollama": KindOllama, "gemini": KindGemini, "claude": KindAnthropic, "anthropic": KindAnthropic, "openai": KindOpenAI,
}

func orDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func (c *Config) resolveProviders(f *faults, getenv func(string) string) {
	if c.Providers == nil {
		c.Providers = map[string]*Provider{"ollama": {}, "gemini": {}, "claude": {}}
	}
	if len(c.Providers) == 0 {
		f.add("providers", "is empty; name at least one, or leave the key out for the built-in ones")
	}
	written := c.Providers
	c.Providers = make(map[string]*Provider)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		p := cmp.Or(written[name], new(Provider))
		p.Name = name
		if _, builtIn := kindByName[strings.ToLower(name)]; builtIn {
			p.Name = strings.ToLower(name)
		}
		c.Providers[p.Name] = p
		if !p.resolveServer(f, getenv) {
			continue
		}
		p.resolveLimits()
		p.resolveModels(f)
		if p.Name == "ollama" {
			c.providers = slices.Insert(c.providers, 0, p)
		} else {
			c.providers = append(c.providers, p)
		}
	}
	c.indexTargets()
}

func (c *Config) indexTargets() {
	c.targets = make(map[string]*Model)
	for _, p := range slices.Backward(c.providers) {
		for _, m := range p.Models {
			c.targets[m.ID] = m
		}
	}
	for _, p := range c.providers {
		for _, m := range p.Models {
			c.targets[p.Name+"/"+m.ID] = m
		}
		if p.Model != "" {
			c.targets[p.Name] = p.Models[0]
		}
	}
}

func (p *Provider) path(key string) string { return "providers." + p.Name + "." + key }

// resolveServer settles the kind, address and key, and reports whether it could.
func (p *Provider) resolveServer(f *faults, getenv func(string) string) bool {
	p.Kind = Kind(strings.ToLower(strings.TrimSpace(string(p.Kind))))
	p.Kind = cmp.Or(kindByName[string(p.Kind)], p.Kind, kindByName[p.Name])
	vendor, known := vendors[p.Kind]
	if !known {
		f.add(p.path("kind"), "must say which API this provider speaks; %s",
			Suggest(string(p.Kind), []string{"ollama", "gemini", "anthropic", "openai"}))
		return false
	}
	if p.Name == Auto {
		f.add("providers."+p.Name, "%q means a routed request; give the provider another name", Auto)
	}
	if p.Kind == KindOllama {
		vendor.baseURL = ollamaURL(getenv("OLLAMA_HOST"))
	}
	p.BaseURL = strings.TrimRight(cmp.Or(strings.TrimSpace(p.BaseURL), vendor.baseURL), "/")
	var ok bool
	if p.URL, ok = parseHTTPURL(p.BaseURL); !ok || p.URL.RawQuery != "" || p.URL.User != nil {
		f.add(p.path("base_url"), "must look like http://host:port, with no query or password; a key goes in api_key_env")
		return false
	}
	if tail := p.URL.Path[strings.LastIndexByte(p.URL.Path, '/')+1:]; p.Kind != KindOpenAI && slices.Contains([]string{"v1", "v1beta", "api"}, tail) {
		f.add(p.path("base_url"), "must not end in /%s for a provider of kind %s; remove that part", tail, p.Kind)
	}
	if p.URL.Hostname() == "0.0.0.0" {
		p.URL.Host = strings.Replace(p.URL.Host, "0.0.0.0", "127.0.0.1", 1)
	}

	// A vendor's key is never offered to some other server that merely speaks its API.
	needsKey := p.APIKeyEnv != ""
	if !needsKey && (kindByName[p.Name] == p.Kind || p.BaseURL == vendor.baseURL) {
		p.APIKeyEnv = vendor.keyEnv
		needsKey = vendor.keyEnv != "" && !p.Local()
	}
	if p.APIKeyEnv != "" {
		p.Key = Secret(strings.TrimSpace(getenv(p.APIKeyEnv)))
	}
	if !envName.MatchString(p.APIKeyEnv) {
		f.add(p.path("api_key_env"), "must be the name of an environment variable, not the key itself")
	}
	p.MissingKey = needsKey && p.Key == ""
	return true
}

func parseHTTPURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (p *Provider) resolveLimits() {
	orDefault(&p.CircuitBreaker.FailureThreshold, 3)
	orDefault(&p.CircuitBreaker.RecoveryTimeout, Duration(time.Minute))
	orDefault(&p.Timeouts.Connect, Duration(5*time.Second))
	orDefault(&p.Timeouts.Silence, Duration(2*time.Minute))
	orDefault(&p.Timeouts.Reply, Duration(8*time.Minute))
	if p.Local() { // it may have to load the model first
		orDefault(&p.Timeouts.FirstToken, Duration(5*time.Minute))
	}
	orDefault(&p.Timeouts.FirstToken, Duration(2*time.Minute))

	if p.Kind == KindOllama {
		orDefault(&p.ContextWindow, 32768)
		orDefault(&p.Concurrency, 2)
		orDefault(&p.Queue, new(256))
	}
	orDefault(&p.Queue, new(10))

	switch p.Name {
	case "gemini":
		p.DailyQuota.orDefault(100_000)
		p.MonthlyQuota.orDefault(2_000_000)
	case "claude":
		p.DailyQuota.orDefault(50_000)
		p.MonthlyQuota.orDefault(500_000)
	}
}

func (p *Provider) resolveModels(f *faults) {
	r := &p.Roles
	for _, id := range []*string{&p.Model, &r.Default, &r.Fast, &r.Intent, &r.Embedding, &r.Moderator} {
		*id = strings.TrimSpace(*id)
	}
	trimAll(p.FallbackModels)
	if p.Name == "ollama" {
		if p.Model == "" && r.Default == "" && r.Fast == "" {
			r.Default, r.Fast = defaultLocalModel, fastLocalModel
		}
		orDefault(&r.Default, p.Model)
	}
	orDefault(&r.Default, r.Fast)
	orDefault(&r.Fast, r.Default)
	p.Model = cmp.Or(p.Model, r.Default, vendors[p.Kind].model)

	ids := slices.Concat([]string{p.Model, r.Default, r.Fast}, p.FallbackModels,
		[]string{r.Intent, r.Embedding, r.Moderator}, slices.Sorted(maps.Keys(p.ModelSettings)))
	if len(ids) > maxNames {
		f.add("providers."+p.Name, "names more than %d models", maxNames)
		ids = ids[:maxNames]
	}
	for i, id := range ids {
		if id != "" && slices.Index(ids, id) == i {
			p.Models = append(p.Models, p.newModel(id))
		}
	}
	if len(p.Models) == 0 {
		f.add(p.path("model"), "is missing; name the model that this provider should run")
	}
}

func (p *Provider) newModel(id string) *Model {
	m := &Model{Provider: p, ID: id, Settings: p.ModelSettings[id]}
	m.Local = p.Local() && (p.Kind != KindOllama || !ForwardsByName(id))
	listed := catalog[id]
	m.ContextWindow = cmp.Or(m.ContextWindow, p.ContextWindow, listed.ContextWindow)
	m.MaxOutput = cmp.Or(m.MaxOutput, p.MaxOutput, listed.MaxOutput)
	orDefault(&m.Tools, p.Tools)
	orDefault(&m.Images, p.Images)
	orDefault(&m.RPM, p.RPM)
	orDefault(&m.TPM, p.TPM)
	orDefault(&m.Concurrency, p.Concurrency)
	orDefault(&m.Queue, p.Queue)

	// A provider's price is first of all its own model's: another one's list price is nearer the truth.
	if id == p.Model || listed.Price == nil || m.Local {
		orDefault(&m.Price, p.Price)
	}
	if m.Local {
		orDefault(&m.Price, &Price{})
	}
	if orDefault(&m.Price, listed.Price); m.Price != nil {
		m.Price = completePrice(*m.Price, p.Kind, listed.Price)
	}
	return m
}

func trimAll(names []string) {
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
}

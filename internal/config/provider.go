package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Kind is the API that a provider speaks.
type Kind string

// The kinds of provider.
const (
	KindOllama    Kind = "ollama"
	KindGemini    Kind = "gemini"
	KindAnthropic Kind = "anthropic"
	KindOpenAI    Kind = "openai"
)

// A Provider is one server that runs models.
type Provider struct {
	Kind      Kind   `yaml:"kind"`
	BaseURL   string `yaml:"base_url"`
	APIKeyEnv string `yaml:"api_key_env"`
	// DeclaredLocal is the file's word on where the server is. Ask [Model.Local].
	DeclaredLocal *bool `yaml:"local"`

	// Model is what the provider's name stands for as a target.
	Model          string   `yaml:"model"`
	Roles          Roles    `yaml:"models"`
	FallbackModels []string `yaml:"fallback_models"`

	// Settings hold for each of the provider's models, unless ModelSettings differ.
	Settings      `yaml:",inline"`
	ModelSettings map[string]Settings `yaml:"model_settings"`

	CircuitBreaker Breaker  `yaml:"circuit_breaker"`
	Timeouts       Timeouts `yaml:"timeouts"`

	DailyQuota   Quota `yaml:"daily_quota"`
	MonthlyQuota Quota `yaml:"monthly_quota"`
	// DailyUSD and MonthlyUSD are nil when there is no such budget.
	DailyUSD   *float64 `yaml:"daily_usd"`
	MonthlyUSD *float64 `yaml:"monthly_usd"`

	Name string   `yaml:"-"`
	URL  *url.URL `yaml:"-"`
	// Key is the value of APIKeyEnv.
	Key Secret `yaml:"-"`
	// MissingKey means that the provider needs a key and has none.
	MissingKey bool `yaml:"-"`
	// Models lists every model that the provider names, its own Model first.
	Models []*Model `yaml:"-"`
}

// Limits words the provider's budgets and rates; it is empty when there are none.
func (p *Provider) Limits() string {
	var limits []string
	if p.DailyQuota.Limited {
		limits = append(limits, fmt.Sprintf("%d tokens a day", p.DailyQuota.Tokens))
	}
	if p.MonthlyQuota.Limited {
		limits = append(limits, fmt.Sprintf("%d tokens a month", p.MonthlyQuota.Tokens))
	}
	if p.DailyUSD != nil {
		limits = append(limits, fmt.Sprintf("$%g a day", *p.DailyUSD))
	}
	if p.MonthlyUSD != nil {
		limits = append(limits, fmt.Sprintf("$%g a month", *p.MonthlyUSD))
	}
	if p.RPM > 0 {
		limits = append(limits, fmt.Sprintf("%d requests a minute", p.RPM))
	}
	if p.TPM > 0 {
		limits = append(limits, fmt.Sprintf("%d tokens a minute", p.TPM))
	}
	return strings.Join(limits, ", ")
}

// Roles are the jobs that the routing table and the services give to models.
type Roles struct {
	Default   string `yaml:"default"`
	Fast      string `yaml:"fast"`
	Intent    string `yaml:"intent"`
	Embedding string `yaml:"embedding"`
	Moderator string `yaml:"moderator"`
}

// A Role is the name of a field of [Roles].
type Role string

// The roles.
const (
	RoleDefault   Role = "default"
	RoleFast      Role = "fast"
	RoleIntent    Role = "intent"
	RoleEmbedding Role = "embedding"
	RoleModerator Role = "moderator"
)

// AllRoles lists the roles in the order in which they are shown.
var AllRoles = []Role{RoleDefault, RoleFast, RoleIntent, RoleEmbedding, RoleModerator}

func (r Roles) id(role Role) string {
	return []string{r.Default, r.Fast, r.Intent, r.Embedding, r.Moderator}[slices.Index(AllRoles, role)]
}

// Settings describe a model. A zero number means unknown, or no limit.
type Settings struct {
	ContextWindow int `yaml:"context_window"`
	// MaxOutput is the most tokens that the model can produce in one answer.
	MaxOutput int `yaml:"max_output_tokens"`
	// Price is nil for a model that is unpriced.
	Price *Price `yaml:"price"`
	// Tools and Images are nil unless the file says whether the model takes them.
	Tools  *bool `yaml:"tools"`
	Images *bool `yaml:"images"`

	RPM int `yaml:"rpm"`
	TPM int `yaml:"tpm"`
	// Concurrency and Queue hold for the whole server on Ollama, which has one GPU.
	Concurrency int  `yaml:"concurrency"`
	Queue       *int `yaml:"queue"`
}

// NanoPerUSD is the number of units in which money is counted and stored, to a dollar.
const NanoPerUSD = 1e9

// Price is in USD per million tokens.
type Price struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`
	// CacheWriteHour is the price of writing to Anthropic's one-hour cache.
	CacheWriteHour float64     `yaml:"cache_write_1h"`
	LongContext    LongContext `yaml:"long_context"`
}

// LongContext multiplies the prices of a call with more than Above input tokens.
// It does not apply when Above is zero.
type LongContext struct {
	Above        int     `yaml:"above"`
	InputFactor  float64 `yaml:"input_factor"`
	OutputFactor float64 `yaml:"output_factor"`
}

// Breaker says when traffic to a failing model stops, and for how long.
type Breaker struct {
	FailureThreshold int      `yaml:"failure_threshold"`
	RecoveryTimeout  Duration `yaml:"recovery_timeout"`
}

// Timeouts bound one call to a provider.
type Timeouts struct {
	Connect Duration `yaml:"connect"`
	// FirstToken bounds the wait for a stream's first content, and Silence each later wait.
	FirstToken Duration `yaml:"first_token"`
	Silence    Duration `yaml:"silence"`
	// Reply bounds a call that is not streamed.
	Reply Duration `yaml:"reply"`
}

// A Model is one model at one provider, with its settings resolved.
type Model struct {
	Provider *Provider
	ID       string
	// Local means that, as far as the file can tell, prompts stay on the team's
	// machines. An Ollama server may still reveal that it forwards the model.
	Local bool
	Settings
}

// OrderedProviders lists "ollama" first and the rest by name, which is the
// order in which they get to fill a role or claim a model id.
func (c *Config) OrderedProviders() []*Provider { return c.providers }

// Target returns the model that a name stands for, or nil. The name is a
// provider's, a model id, or "provider/id".
func (c *Config) Target(name string) *Model { return c.targets[name] }

// Role returns the model in a role, or nil.
func (c *Config) Role(role Role) *Model {
	for _, p := range c.providers {
		if id := p.Roles.id(role); id != "" {
			return c.targets[p.Name+"/"+id]
		}
	}
	return nil
}

// Spelling returns the shortest name by model id that stands for m.
func (c *Config) Spelling(m *Model) string {
	if c.targets[m.ID] == m {
		return m.ID
	}
	return m.Provider.Name + "/" + m.ID
}

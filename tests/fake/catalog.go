package fake

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Capability is a set of things that a model can do.
type Capability uint8

// The capabilities, as Ollama lists them.
const (
	CanChat Capability = 1 << iota
	CanTools
	CanVision
	CanThink
	CanEmbed
)

// A Model is one entry of a provider's model list.
type Model struct {
	Name string
	// Window defaults to [Options.Window], then to what is usual for the kind.
	Window int
	// Can defaults to CanEmbed if the name contains "embed". Otherwise Ollama's
	// models chat and call tools, the others also see images, and those of Gemini,
	// Anthropic and OpenAI's reasoning families also think.
	Can Capability
	// RemoteHost makes an Ollama model one that is forwarded to that host.
	RemoteHost string
}

// Named returns models with default settings.
func Named(names ...string) []Model {
	models := make([]Model, len(names))
	for i, name := range names {
		models[i].Name = name
	}
	return models
}

var stock = map[Kind]struct {
	models []string
	window int
	can    Capability
}{
	Ollama: {
		[]string{"qwen2.5:7b-instruct", "llama3.2:3b", "qwen2.5:1.5b", "nomic-embed-text"},
		131_072, CanChat | CanTools,
	},
	Gemini: {
		[]string{"gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-embedding-001"},
		1_048_576, CanChat | CanTools | CanVision | CanThink,
	},
	Anthropic: {
		[]string{"claude-sonnet-5-5", "claude-haiku-5-5", "claude-opus-5-5"},
		1_000_000, CanChat | CanTools | CanVision | CanThink,
	},
	OpenAI: {
		[]string{"gpt-4o-mini", "gpt-6-luna", "text-embedding-3-small"},
		128_000, CanChat | CanTools | CanVision,
	},
}

var reasoningFamily = regexp.MustCompile(`^(gpt-[5-9]|o[1-9])`)

func (m Model) can(c Capability) bool { return m.Can&c != 0 }

// SetModels replaces the models served, as a pull or a retirement would.
func (p *Provider) SetModels(models ...Model) {
	models = slices.Clone(models)
	for i, m := range models {
		usual := stock[p.Kind].can
		switch {
		case strings.Contains(m.Name, "embed"):
			usual = CanEmbed
		case reasoningFamily.MatchString(m.Name):
			usual |= CanThink
		}
		models[i].Can = cmp.Or(m.Can, usual)
		models[i].Window = cmp.Or(m.Window, p.opts.Window, stock[p.Kind].window)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.models = models
}

// Models returns the models served, with their defaults filled in.
func (p *Provider) Models() []Model {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.models)
}

func (p *Provider) model(name string) (Model, bool) {
	return find(p.Models(), func(m Model) bool { return m.Name == name })
}

func find[T any](items []T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

package plan_test

import (
	"strings"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

const providers = `
providers:
  ollama: {models: {default: big, fast: small, embedding: vectors}, context_window: 1000, model_settings: {small: {context_window: 100, images: false}}}
  gemini: {model: flash, fallback_models: [lite]}
  claude: {model: sonnet, context_window: 5000, images: false}
  vllm: {kind: openai, base_url: "http://gpu/v1", model: own, local: true, context_window: 2000}
  keyless: {kind: openai, model: gpt-x, api_key_env: UNSET}
aliases: {nick: claude, gpt-4: auto}
`

type asConfigured struct{}

func (asConfigured) Traits(m *config.Model) plan.Traits {
	return plan.Traits{Local: m.Local, Window: m.ContextWindow, Tools: true, Images: m.Images == nil}
}

type because string

func (b because) String() string { return string(b) }

func TestPlans(t *testing.T) {
	for _, tt := range []struct {
		name, policy string
		facts        plan.Facts
		want         string
		code         llm.Code
	}{
		{name: "a provider's fallbacks come before the next provider", facts: plan.Facts{Score: 4}, want: "gemini lite claude big"},
		{name: "tools start at the default model", facts: plan.Facts{Score: 1, Tools: true}, want: "big small gemini lite claude"},
		{name: "a small window is skipped", facts: plan.Facts{Score: 1, InputTokens: 1500}, want: "gemini lite claude"},
		{name: "so is a model without images", facts: plan.Facts{Score: 1, Images: true}, want: "big gemini lite"},
		{name: "a key's targets hold for fallbacks", facts: plan.Facts{Score: 4, Allowed: []string{"claude", "big"}}, want: "claude big"},
		{name: "a file's row replaces the default", policy: "fallbacks: {5: [gemini, vllm, keyless]}", facts: plan.Facts{Score: 5}, want: "claude gemini lite vllm"},
		{name: "an override keeps the score's row behind it", policy: "intent_overrides: {DEPLOY: vllm}", facts: plan.Facts{Score: 3, Intent: intentv1.Intent_DEPLOY}, want: "vllm big gemini lite claude"},
		{name: "local-only adds the other local models", policy: "complexity_routing: {2: vllm}", facts: plan.Facts{Score: 5, LocalOnly: true}, want: "big small vllm"},
		{name: "an unknown intent is routed by score", facts: plan.Facts{Score: 3, Intent: 99}, want: "big gemini lite claude"},
		{name: "a stock name is routed", facts: plan.Facts{Model: "claude-3-opus", Score: 3}, want: "big gemini lite claude"},
		{name: "a named target has only its own fallbacks", facts: plan.Facts{Model: "gemini"}, want: "gemini lite"},
		{name: "an alias", facts: plan.Facts{Model: "nick"}, want: "claude"},
		{name: "a cloud's id is routed locally", facts: plan.Facts{Model: "sonnet", Score: 5, LocalOnly: true}, want: "big small"},
		{name: "embeddings do not fall back", facts: plan.Facts{Model: "gemini", Embed: true}, want: "gemini"},
		{name: "auto embeds with the role's model", facts: plan.Facts{Embed: true}, want: "vectors"},
		{name: "a cloud's name is refused", facts: plan.Facts{Model: "claude", LocalOnly: true}, code: llm.CodeForbidden, want: "because it holds logs"},
		{name: "a typo", facts: plan.Facts{Model: "cluade"}, code: llm.CodeModelNotFound, want: `did you mean "claude"`},
		{name: "a target that the key lacks", facts: plan.Facts{Model: "claude", Allowed: []string{"ollama"}}, code: llm.CodeForbidden, want: "may use ollama"},
		{name: "too long for every local model", facts: plan.Facts{Score: 1, LocalOnly: true, InputTokens: 1500}, code: llm.CodeContextLength, want: "1000 tokens"},
		{name: "no key", facts: plan.Facts{Model: "keyless"}, code: llm.CodeNoTarget, want: "UNSET is not set"},
		{name: "no images", facts: plan.Facts{Model: "claude", Images: true}, code: llm.CodeUnsupported, want: "does not take images"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			cfg, err := config.Parse("policy", []byte(providers+tt.policy), func(name string) string { return strings.TrimPrefix(name, "UNSET") })
			if err != nil {
				t.Fatal(err)
			}
			tt.facts.WhyLocal = because("it holds logs")
			p, refusal := plan.New(cfg, cfg.Role(config.RoleDefault), cfg.Role(config.RoleFast)).Plan(&tt.facts, asConfigured{})
			var names []string
			for _, target := range p.Targets {
				names = append(names, target.Name)
			}
			if refusal != nil && (refusal.Code != tt.code || !strings.Contains(refusal.Message, tt.want)) || refusal == nil && strings.Join(names, " ") != tt.want {
				t.Errorf("got %v, %+v; want %q", names, refusal, tt.want)
			}
		})
	}
}

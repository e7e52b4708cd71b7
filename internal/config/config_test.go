package config_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/signalbox-router/signalbox/internal/config"
)

func parse(policy string, env ...string) (*config.Config, error) {
	return config.Parse("models.yaml", []byte(policy), func(name string) string {
		for _, pair := range env {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	})
}

func mustParse(t *testing.T, policy string, env ...string) *config.Config {
	t.Helper()
	cfg, err := parse(policy, env...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestEachFaultIsNamedWithItsPlaceAndFix(t *testing.T) {
	for policy, want := range map[string]string{
		"providers:\n  ollama:\n    base_ulr: x":                     `models.yaml:3: providers.ollama.base_ulr: unknown key; did you mean "base_url"?`,
		`complexity_routing: {"4": gemnii}`:                          `complexity_routing.4: "gemnii" is neither a provider nor a model that a provider names; did you mean "gemini"?`,
		`complexity_routing: {"6": gemini}`:                          "is not a score from 1 to 5",
		`intent_overrides: {diagnose: claude}`:                       "DIAGNOSE never goes to a cloud",
		`intent_overrides: {DIAGNOS: ollama}`:                        `did you mean "DIAGNOSE"?`,
		`fallbacks: {DIAGNOSE: [gemini]}`:                            "DIAGNOSE never goes to a cloud",
		`providers: {vllm: {model: m}}`:                              "providers.vllm.kind: must say which API",
		`providers: {ollama: {base_url: "http://h:1/v1"}}`:           "must not end in /v1",
		`providers: {claude: {api_key_env: "sk-123 456"}}`:           "not the key itself",
		`providers: {ollama: {models: {intent: "glm-5:cloud"}}}`:     "would see local-only text",
		`providers: {gemini: {daily_quota: lots}}`:                   `or "unlimited"`,
		`providers: {gemini: {rpm: -1}}`:                             "write a whole number",
		`providers: {gemini: {timeouts: {reply: soon}}}`:             "positive number of seconds",
		`privacy: {allow_cloud: [credentials]}`:                      "cannot be released",
		`safety: {deny: ["("]}`:                                      "safety.deny[0]: is not a regular expression",
		`safety: {deny: ["a*"]}`:                                     "matches empty text",
		"aliases: {a: auto}\naliases: {b: auto}":                     "is already set on line 1",
		`aliases: {gemini: claude}`:                                  "already means something else",
		`[]`:                                                         "must be an object",
		``:                                                           "the file is empty",
		`{"providers": {`:                                            "not valid JSON or YAML",
		"aliases: {a: auto}\n---\naliases: {b: auto}":                "second document",
		`providers: {ollama: {base_url: "http://user:pw@10.0.0.1"}}`: "no query or password",
	} {
		if _, err := parse(policy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", policy, err, want)
		}
	}
}

func TestAPolicyIsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = `{
  "providers": {"ollama": {"base_url": "http://127.0.0.1:1", "circuit_breaker": {"recovery_timeout": 90}}, "claude": {"daily_quota": 2000000}},
  "complexity_routing": {"5": "claude"},
  "intent_overrides": {"CODE_REVIEW": "claude"},
  "degradation": {"contact": "值班 📟"}
}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := mustParse(t, clean).Hash
	for name, policy := range map[string]string{
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"tabs":         strings.ReplaceAll(clean, "  ", "\t"),
		"one line":     regexp.MustCompile(`\n *|(:) `).ReplaceAllString(clean, "$1"),
		"escapes":      strings.NewReplacer("/", `\/`, "值班 📟", `\u503c\u73ed \ud83d\udcdf`).Replace(clean),
		"letter case":  strings.NewReplacer("CODE_REVIEW", "code-review", `"claude"`, `"Claude"`, "base_url", "Base_URL").Replace(clean),
		"YAML": `providers:
  claude: {daily_quota: 2e6}
  ollama: {base_url: "http://127.0.0.1:1/", circuit_breaker: {recovery_timeout: 1m30s}}
complexity_routing: {5: claude}
intent_overrides: {code_review: claude}
degradation: {contact: 值班 📟}`,
	} {
		if cfg, err := parse(policy); err != nil || cfg.Hash != want {
			t.Errorf("%s: it is another policy (%v)", name, err)
		}
	}
	if mustParse(t, strings.Replace(clean, "90", "91", 1)).Hash == want {
		t.Error("another policy has the same hash")
	}
}

func TestTheBuiltInPolicy(t *testing.T) {
	cfg := mustParse(t, "{}", "GEMINI_API_KEY=g-key")
	ollama, gemini, claude := cfg.Providers["ollama"], cfg.Providers["gemini"], cfg.Providers["claude"]
	got := fmt.Sprintln(ollama.URL, cfg.Role(config.RoleFast).ID, gemini.Limits(), gemini.MissingKey, claude.Limits(), claude.MissingKey, ollama.CircuitBreaker.RecoveryTimeout.Std() == time.Minute)
	if want := "http://127.0.0.1:11434 llama3.2:3b 100000 tokens a day, 2000000 tokens a month false 50000 tokens a day, 500000 tokens a month true true\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if printed := fmt.Sprintf("%v %+v %#v", gemini, gemini, gemini.Key); strings.Contains(printed, "g-key") {
		t.Errorf("the key shows in %s", printed)
	}
}

func TestOnlyAPrivateOllamaIsLocalByDefault(t *testing.T) {
	for settings, want := range map[string]bool{
		`kind: ollama, base_url: "http://10.1.2.3:11434", model: m`:             true,
		`kind: ollama, base_url: "http://ollama.ai.svc:11434", model: m`:        true,
		`kind: ollama, base_url: "https://ollama.com", model: m`:                false,
		`kind: ollama, base_url: "http://8.8.8.8", model: m`:                    false,
		`kind: ollama, base_url: "http://[::1]:1", model: "gpt-oss:120b-CLOUD"`: false,
		`kind: ollama, base_url: "http://127.0.0.1", model: m, local: false`:    false,
		`kind: openai, base_url: "http://127.0.0.1/v1", model: m`:               false,
		`kind: openai, base_url: "https://a.example/v1", model: m, local: true`: true,
	} {
		if got := mustParse(t, "providers: {p: {"+settings+"}}").Target("p").Local; got != want {
			t.Errorf("%s: local is %t", settings, got)
		}
	}
}

func TestOllamaHostIsReadAsOllamaReadsIt(t *testing.T) {
	for value, want := range map[string]string{
		"": "http://127.0.0.1:11434", "gpu": "http://gpu:11434", ":9": "http://127.0.0.1:9", "0.0.0.0": "http://127.0.0.1:11434",
		"http://gpu": "http://gpu:80", "https://gpu/base": "https://gpu:443/base", "[::1]": "http://[::1]:11434", "ollama.com": "https://ollama.com:443",
	} {
		if got := mustParse(t, "{}", "OLLAMA_HOST="+value).Providers["ollama"].URL.String(); got != want {
			t.Errorf("%q is %s, want %s", value, got, want)
		}
	}
}

func TestAVendorsKeyGoesOnlyToThatVendor(t *testing.T) {
	cfg := mustParse(t, `providers: {other: {kind: openai, base_url: "https://a.example/v1", model: m}, openai: {model: n}}`, "OPENAI_API_KEY=k")
	if other, openai := cfg.Providers["other"], cfg.Providers["openai"]; other.Key != "" || other.MissingKey || openai.Key != "k" {
		t.Error("the key went to the wrong provider")
	}
}

func TestAnOlderPolicyLoadsWithWarnings(t *testing.T) {
	data, err := os.ReadFile("../../../shared/seed-models.json")
	if err != nil {
		t.Skip("the outside sample is absent")
	}
	if cfg := mustParse(t, string(data)); !strings.Contains(strings.Join(cfg.Warnings, "\n"), "retired") {
		t.Errorf("the warnings are %q", cfg.Warnings)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"providers": {"ollama": {"models": {"default": "m"}}, "x": {"kind": "openai", "model": "n"}}, "fallbacks": {"1": ["x"]}}`)
	f.Add("providers:\n  gemini: &g {rpm: 1}\n  claude: {<<: *g}\naliases: {a: auto}")
	f.Add("providers: &a {x: *a}")
	f.Fuzz(func(t *testing.T, policy string) {
		cfg, err := parse(policy)
		if err != nil {
			return
		}
		for _, name := range cfg.TargetNames() {
			if cfg.Target(name) == nil {
				t.Errorf("%q is listed, and is no target", name)
			}
		}
	})
}

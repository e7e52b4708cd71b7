package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// privacyRig has two local servers and a cloud of each kind.
type privacyRig struct {
	*suite.System
	ollama, vllm                   *fake.Provider
	gemini, claude, openai, hosted *fake.Provider
}

// startPrivacy gives every provider the settings, which are YAML members, and adds more to the policy.
func startPrivacy(t *testing.T, topology suite.Topology, settings, more string, env ...string) privacyRig {
	rig := privacyRig{
		ollama: fake.New(t, fake.Ollama, fake.Options{Models: privacyModels()}),
		vllm:   fake.New(t, fake.OpenAI, fake.Options{Flavour: fake.VLLM, Models: fake.Named("house-model")}),
		gemini: fake.New(t, fake.Gemini, fake.Options{}),
		claude: fake.New(t, fake.Anthropic, fake.Options{}),
		openai: fake.New(t, fake.OpenAI, fake.Options{Models: fake.Named("gpt-4o-mini", "text-embedding-3-small")}),
		hosted: fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("mistral:7b")}),
	}
	policy := "providers:\n"
	for _, p := range []struct {
		name, members string
		*fake.Provider
	}{
		{"ollama", `models: {default: "qwen2.5:7b-instruct", fast: "llama3.2:3b", embedding: nomic-embed-text}`, rig.ollama},
		{"vllm", "kind: openai, model: house-model, local: true", rig.vllm},
		{"gemini", "model: gemini-3.8-flash, daily_quota: unlimited, monthly_quota: unlimited", rig.gemini},
		{"claude", "model: claude-sonnet-5-5, daily_quota: unlimited, monthly_quota: unlimited", rig.claude},
		{"openai", "model: gpt-4o-mini, fallback_models: [text-embedding-3-small]", rig.openai},
		{"hosted", `kind: ollama, model: "mistral:7b", local: false`, rig.hosted},
	} {
		policy += fmt.Sprintf("  %s: {base_url: %q, api_key_env: PROVIDER_KEY, %s, %s}\n", p.name, p.URL, p.members, settings)
	}
	rig.System = suite.Start(t, topology, policy+more, append(env, "PROVIDER_KEY=provider-key")...)
	return rig
}

func privacyModels() []fake.Model {
	return []fake.Model{
		{Name: "qwen2.5:7b-instruct", Can: fake.CanChat | fake.CanTools | fake.CanVision}, {Name: "llama3.2:3b"}, {Name: "nomic-embed-text"}, {Name: "qwen2.5:1.5b"},
	}
}

// forward replaces installed models with ones of the same names that Ollama passes on to a cloud.
func (r privacyRig) forward(names ...string) {
	models := privacyModels()
	for i := range models {
		for _, name := range names {
			if models[i].Name == name {
				models[i].RemoteHost = "https://ollama.example"
			}
		}
	}
	r.ollama.SetModels(models...)
}

func (r privacyRig) clouds() []*fake.Provider {
	return []*fake.Provider{r.gemini, r.claude, r.openai, r.hosted}
}

// cloudWith names a cloud that received text, or returns "".
func (r privacyRig) cloudWith(text string) string {
	for _, p := range r.clouds() {
		if p.Received(text) {
			return string(p.Kind)
		}
	}
	for _, call := range r.ollama.Calls() {
		if call.Forwarded && strings.Contains(string(call.Body), text) {
			return "the cloud behind " + call.Model
		}
	}
	return ""
}

// privacyRisky makes a request one that goes to Claude first.
const privacyRisky = `X-Signalbox-Context: {"cross_cluster": true, "database_operation": true, "stateful_resource": true}`

// privacyToken is put together here, so that no file holds a token.
var privacyToken = "ghp_" + strings.Repeat("Zq81mNw7xKt4", 3)

func (r privacyRig) cloudCalls() (n int) {
	for _, p := range r.clouds() {
		n += len(p.Calls())
	}
	return n
}

// wantAnswer posts a request that would go to a cloud, and checks whether one was called.
func (r privacyRig) wantAnswer(t *testing.T, c *suite.Client, what string, fromCloud bool, path, body string, headers ...string) *suite.Reply {
	t.Helper()
	before := r.cloudCalls()
	reply := c.Post(path, body, append(headers, privacyRisky)...)
	if called := r.cloudCalls() > before; reply.Status != http.StatusOK || called != fromCloud {
		t.Errorf("%s: status %d, and a cloud was called = %t: %.500s", what, reply.Status, called, reply.Body)
	}
	return reply
}

// privacyChat is an OpenAI request of user turns, with a short answer after each but the last.
func privacyChat(model string, turns ...string) string {
	for i, turn := range turns {
		turns[i] = `{"role":"user","content":` + suite.Quote(turn) + `}`
	}
	return fmt.Sprintf(`{"model":%q,"max_tokens":200,"messages":[%s]}`, model, strings.Join(turns, `,{"role":"assistant","content":"Done."},`))
}

package e2e_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A kindsRig is a system with one provider of each kind, named after its kind.
type kindsRig struct {
	*suite.System
	fakes map[fake.Kind]*fake.Provider
}

type kindsOptions struct {
	topology suite.Topology
	// route is where "auto" goes, and then falls back to. The default is Ollama alone.
	route []fake.Kind
	// window is that of every model, 128,000 by default.
	window int
	// claude is the model of the Anthropic provider.
	claude string
	// settings are added to every provider.
	settings string
	env      []string
}

func startKinds(t *testing.T, o kindsOptions) kindsRig {
	t.Helper()
	window := cmp.Or(o.window, 128_000)
	models := map[fake.Kind]string{
		fake.Ollama: "qwen2.5:7b-instruct", fake.Gemini: "gemini-3.8-flash", fake.Anthropic: cmp.Or(o.claude, "claude-sonnet-5-5"), fake.OpenAI: "gpt-4o-mini",
	}
	rig := kindsRig{fakes: map[fake.Kind]*fake.Provider{}}
	policy := "providers:\n"
	for _, kind := range fake.Kinds {
		model, key := models[kind], "provider-key"
		if kind == fake.Ollama {
			key = ""
		}
		rig.fakes[kind] = fake.New(t, kind, fake.Options{Key: key, Window: window, Models: fake.Named(model)})
		policy += fmt.Sprintf("  %s: {kind: %[1]s, base_url: %q, model: %q, api_key_env: PROVIDER_KEY, context_window: %d, daily_quota: unlimited, "+
			"monthly_quota: unlimited, circuit_breaker: {failure_threshold: 1000}, %s}\n", kind, rig.fakes[kind].URL, model, window, o.settings)
	}
	first, then := fake.Ollama, fake.Kind("")
	if len(o.route) > 0 {
		first = o.route[0]
	}
	if len(o.route) > 1 {
		then = o.route[1]
	}
	policy += fmt.Sprintf(`complexity_routing: {"1": %[1]s, "2": %[1]s, "3": %[1]s, "4": %[1]s, "5": %[1]s}
intent_overrides: {QUERY: %[1]s, CODE_REVIEW: %[1]s}
fallbacks: {"1": [%[2]s], "2": [%[2]s], "3": [%[2]s], "4": [%[2]s], "5": [%[2]s], QUERY: [%[2]s], CODE_REVIEW: [%[2]s]}
`, first, then)
	rig.System = suite.Start(t, cmp.Or(o.topology, suite.OneProcess), policy, append(o.env, "PROVIDER_KEY=provider-key")...)
	return rig
}

// A kindsPair is one client dialect talking to one kind of provider.
type kindsPair struct {
	*suite.Client
	wire     clientWire
	provider *fake.Provider
}

// eachPair runs a test for every dialect and every kind, or the kinds given.
func (r kindsRig) eachPair(t *testing.T, test func(*testing.T, kindsPair), kinds ...fake.Kind) {
	if kinds == nil {
		kinds = fake.Kinds
	}
	for _, kind := range kinds {
		for _, wire := range clientWires {
			t.Run(wire.name+" to "+string(kind), func(t *testing.T) { test(t, kindsPair{r.In(t), wire, r.fakes[kind]}) })
		}
	}
}

// send names the pair's provider, unless the request has a model.
func (p kindsPair) send(req wireRequest) wireAnswer {
	req.model = cmp.Or(req.model, string(p.provider.Kind))
	return p.wire.send(p.Client, req)
}

// latestCall returns what the provider was last sent.
func latestCall(p *fake.Provider) fake.Call {
	calls := p.AwaitCalls(1)
	return calls[len(calls)-1]
}

func wholeAndStreamed(t *testing.T, test func(t *testing.T, stream bool)) {
	t.Run("whole", func(t *testing.T) { test(t, false) })
	t.Run("streamed", func(t *testing.T) { test(t, true) })
}

package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A replayRig is one provider of each kind. Every answer uses 1,000 tokens and makes 100.
type replayRig struct{ ollama, gemini, claude, vllm *fake.Provider }

var replayAnswer = fake.Reply{Usage: &fake.Usage{Input: 1000, Output: 100}}

func newReplayRig(t *testing.T) *replayRig {
	r := &replayRig{
		ollama: fake.New(t, fake.Ollama, fake.Options{Models: []fake.Model{
			{Name: "qwen2.5:7b-instruct"}, {Name: "llama3.2:3b", Window: 4096}, {Name: "toolless:1b", Can: fake.CanChat}, {Name: "nomic-embed-text"},
		}}),
		gemini: fake.New(t, fake.Gemini, fake.Options{}), claude: fake.New(t, fake.Anthropic, fake.Options{}), vllm: fake.New(t, fake.OpenAI, fake.Options{}),
	}
	for _, p := range r.providers() {
		p.Always(replayAnswer)
	}
	return r
}

func (r *replayRig) providers() []*fake.Provider {
	return []*fake.Provider{r.ollama, r.gemini, r.claude, r.vllm}
}

// policy adds top-level keys to a policy with no quotas. The provider keyless has no key.
func (r *replayRig) policy(more string) string {
	return fmt.Sprintf(`providers:
  ollama: {base_url: %q, models: {default: "qwen2.5:7b-instruct", fast: "llama3.2:3b", embedding: nomic-embed-text}, model_settings: {"toolless:1b": {}}}
  gemini: {base_url: %q, daily_quota: unlimited, monthly_quota: unlimited}
  claude: {base_url: %q, monthly_quota: unlimited, daily_quota: unlimited}
  vllm: {kind: openai, base_url: %q, model: gpt-6-luna}
  keyless: {kind: openai, base_url: %[4]q, model: gpt-4o-mini, api_key_env: NEVER_SET}
%s`, r.ollama.URL, r.gemini.URL, r.claude.URL, r.vllm.URL, more)
}

func (r *replayRig) start(t *testing.T, topology suite.Topology, policy string) *suite.System {
	return suite.Start(t, topology, policy, "GEMINI_API_KEY=g", "ANTHROPIC_API_KEY=a", "SIGNALBOX_ADMIN_KEY=an-admin-key-for-replays", "UNRELATED=private-value")
}

func (r *replayRig) calls() (n int) {
	for _, p := range r.providers() {
		n += len(p.Calls())
	}
	return n
}

func replayOn(sys *suite.System, policy string) *routerv1.ReplayResponse {
	report := new(routerv1.ReplayResponse)
	sys.Post("/v1/replay", &routerv1.ReplayRequest{Policy: policy}).Want(http.StatusOK).Into(report)
	return report
}

func replayNotes(report *routerv1.ReplayResponse) string {
	return strings.Join(report.GetNotes(), "\n")
}

// replayContexts holds a context for each complexity.
var replayContexts = []string{
	1: `{}`, 2: `{"cross_namespace": true}`, 3: `{"affected_services": ["a", "b", "c", "d"]}`,
	4: `{"cross_cluster": true, "severity": "critical"}`, 5: `{"cross_cluster": true, "severity": "critical", "stateful_resource": true}`,
}

func replayAsk(c *suite.Client, model, text, more string, score int) *suite.Reply {
	body := fmt.Sprintf(`{"model": %q, "messages": [{"role": "user", "content": %s}]%s}`, model, suite.Quote(text), more)
	return c.Post("/v1/chat/completions", body, "X-Signalbox-Context: "+replayContexts[score])
}

// replayTraffic sends requests that between them use every fact that planning reads.
func replayTraffic(sys *suite.System) (replies []*suite.Reply) {
	const tools = `, "tools": [{"type": "function", "function": {"name": "pods", "parameters": {"type": "object"}}}]`
	callers := []*suite.Client{
		sys.Client,
		sys.As(sys.NewKey(`{"name": "narrow", "targets": ["ollama", "gemini"]}`)),
		sys.As(sys.NewKey(`{"name": "trusted", "allow_cloud": ["diagnose"]}`)),
		sys.As(sys.NewKey(`{"name": "homebound", "local_only": true}`)),
	}
	for _, c := range callers {
		for score := 1; score <= 5; score++ {
			replies = append(replies, replayAsk(c, "auto", "restart it", "", score))
		}
		replies = append(replies,
			replayAsk(c, "gpt-4o", "list the pods", "", 1),
			replayAsk(c, "auto", "list the pods", tools, 1),
			replayAsk(c, "auto", "why does it keep crashing?", "", 5),
			replayAsk(c, "auto", "list the pods\n"+strings.Repeat("and then some more words ", 1500), "", 1),
			replayAsk(c, "gemini-3.8-flash", "restart it", "", 1),
			c.Post("/v1/embeddings", `{"model": "auto", "input": "a few words"}`))
	}
	replies = append(replies, replayAsk(sys.Client, "big", "restart it", "", 1), replayAsk(sys.Client, "either", "restart it", `, "n": 2`, 1))
	sys.CLI("keys", "revoke", "narrow").Want(0)
	return replies
}

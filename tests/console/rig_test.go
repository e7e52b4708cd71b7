package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	adminKey = "an-admin-key-for-tests"
	adminEnv = "SIGNALBOX_ADMIN_KEY=" + adminKey

	query     = "How do I list the pods in every namespace?"
	diagnosis = "Why does the payments pod keep restarting?"
	triage    = "Summary: Checkout answers slowly in eu-west.\nLikely cause: Its connection pool is used up [1].\nNext steps:\n- Raise POOL_SIZE to 80 [1].\n- Watch the p99 latency for ten minutes."
	playbook  = "# Checkout latency\n\nWhen CheckoutLatencyHigh fires, the connection pool of checkout is usually used up.\n\n## Fix\n\nRaise POOL_SIZE to 80, and roll the deployment."
)

// A rig is a Signalbox with a local Ollama and two clouds, and a browser to see it with.
type rig struct {
	*suite.System
	*browser
	policy                 string
	ollama, gemini, claude *fake.Provider
}

func start(t *testing.T, topology suite.Topology, env ...string) *rig {
	t.Helper()
	suite.Need(t, "chromium")
	r := &rig{ollama: fake.New(t, fake.Ollama, fake.Options{}), gemini: fake.New(t, fake.Gemini, fake.Options{}), claude: fake.New(t, fake.Anthropic, fake.Options{})}
	r.policy = fmt.Sprintf(`providers:
  ollama:
    base_url: %s
    models: {default: "qwen2.5:7b-instruct", fast: "llama3.2:3b"}
  gemini:
    base_url: %s
    model: gemini-3.8-flash
    daily_quota: 400000
  claude:
    base_url: %s
    model: claude-sonnet-5-5
    daily_quota: 200000
`, r.ollama.URL, r.gemini.URL, r.claude.URL)
	r.System = suite.Start(t, topology, r.policy, append(env, "GEMINI_API_KEY=test", "ANTHROPIC_API_KEY=test")...)
	r.browser = newBrowser(t, r.URL)
	return r
}

// generate has a prompt answered, with more fields of the request after a comma.
func generate(c *suite.Client, prompt, more string) *suite.Reply {
	return c.Post("/v1/generate", `{"prompt": `+suite.Quote(prompt)+more+`}`).Want(http.StatusOK)
}

// handOff sends prompts while level 4 is forced, and returns the last receipt.
func (r *rig) handOff(c *suite.Client, prompts ...string) (receipt string) {
	r.Post("/v1/degradation", `{"level": "LEVEL_HUMAN"}`).Want(http.StatusOK)
	for _, prompt := range prompts {
		receipt = generate(c, prompt, `, "context": {"severity": "critical"}`).Get("handoff_receipt").String()
	}
	r.Post("/v1/degradation", `{"level": "LEVEL_NORMAL"}`).Want(http.StatusOK)
	return receipt
}

type pairs = map[string]string

// fire sends an alert as Alertmanager would, and returns its id.
func fire(c *suite.Client, labels, annotations pairs, rule string) string {
	instance := struct {
		Labels      pairs  `json:"labels"`
		Annotations pairs  `json:"annotations"`
		Rule        string `json:"generatorURL"`
	}{labels, annotations, rule}
	return c.Post("/v1/alerts", map[string][]any{"alerts": {instance}}).Want(http.StatusOK).Get("id").String()
}

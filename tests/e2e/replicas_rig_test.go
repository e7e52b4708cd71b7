package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A clusterRig is a [billingRig] with replicas.
type clusterRig struct {
	*billingRig
	cluster *suite.Cluster
}

// startCluster adds settings to the paid provider, which every request that may leave tries first.
func startCluster(t *testing.T, settings string) clusterRig {
	r := &billingRig{t: t, paid: fake.New(t, fake.Anthropic, fake.Options{}), free: fake.New(t, fake.Ollama, fake.Options{})}
	cluster := suite.StartCluster(t, fmt.Sprintf(`
providers:
  ollama: {base_url: %q, concurrency: 64}
  paid: {kind: anthropic, base_url: %q, model: %q, local: false, api_key_env: PAID_KEY, price: {input: 2, output: 10}, %s}
complexity_routing: {"1": paid, "2": paid, "3": paid, "4": paid, "5": paid}
intent_overrides: {QUERY: paid}
fallbacks: {QUERY: [ollama]}
chat: {background_learning: false}
`, r.free.URL, r.paid.URL, r.paid.Models()[0].Name, settings), adminEnv, "PAID_KEY=test")
	r.System = cluster.System
	return clusterRig{r, cluster}
}

// inTurn sends a request through each router in turn, and counts the answers. The rest must be 429s.
func (r clusterRig) inTurn(times int, key, model string) (answered int) {
	r.t.Helper()
	for i := range times {
		reply := r.cluster.Routers[i%2].As(key).Post("/v1/chat/completions", billingChat(model, billingPrompt, `, "max_tokens": 100`))
		if reply.Status == http.StatusOK {
			answered++
		} else if reply.Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
			r.t.Errorf("a refusal has no Retry-After: %s", reply.Body)
		}
	}
	return answered
}

// knownKey makes a key, and waits until both routers have it.
func (r clusterRig) knownKey(body string) string {
	r.t.Helper()
	key := r.NewKey(body)
	for _, router := range r.cluster.Routers {
		router.As(key).Get("/v1/models").Want(http.StatusOK)
	}
	return key
}

package e2e_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A billingRig has a free Ollama, and a paid provider named "paid" that routed requests try first.
type billingRig struct {
	*suite.System
	t          *testing.T
	paid, free *fake.Provider
}

// startBilling adds settings to the paid provider, and more lines to the policy. A
// million tokens cost $2 in and $10 out, $0.20 from the cache and $2.50 into it.
func startBilling(t *testing.T, topology suite.Topology, kind fake.Kind, settings, more string, env ...string) *billingRig {
	r := &billingRig{t: t, paid: fake.New(t, kind, fake.Options{}), free: fake.New(t, fake.Ollama, fake.Options{})}
	r.System = suite.Start(t, topology, fmt.Sprintf(`
providers:
  ollama: {base_url: %q, concurrency: 64}
  paid: {kind: %s, base_url: %q, model: %q, local: false, api_key_env: PAID_KEY,
    price: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}, %s}
intent_overrides: {QUERY: paid}
fallbacks: {QUERY: [ollama]}
%s`, r.free.URL, kind, r.paid.URL, r.paid.Models()[0].Name, settings, more), append(env, "PAID_KEY=test")...)
	return r
}

const billingPrompt = "list the pods in the payments namespace"

// billingChat is a chat request, with more fields after a comma.
func billingChat(model, prompt, more string) string {
	return fmt.Sprintf(`{"model": %q, "messages": [{"role": "user", "content": %s}]%s}`, model, suite.Quote(prompt), more)
}

func (r *billingRig) chat(model, more string) *suite.Reply {
	r.t.Helper()
	return r.Post("/v1/chat/completions", billingChat(model, billingPrompt, more))
}

// together sends a request from many callers at once, spread over the routers.
func (r *billingRig) together(callers int, body string, routers ...*suite.Client) (wait func() []*suite.Reply) {
	routers = append(routers, r.Client)
	replies := make([]*suite.Reply, callers)
	var all sync.WaitGroup
	for i := range callers {
		all.Go(func() {
			var err error
			if replies[i], err = routers[i%len(routers)].Try(http.MethodPost, "/v1/chat/completions", body); err != nil {
				r.t.Error(err)
			}
		})
	}
	return func() []*suite.Reply {
		if all.Wait(); r.t.Failed() {
			r.t.FailNow()
		}
		return replies
	}
}

// budget returns the first that is listed.
func (r *billingRig) budget() *tokensv1.Budget {
	r.t.Helper()
	var list tokensv1.ListBudgetsResponse
	r.Get("/v1/budgets").Want(http.StatusOK).Into(&list)
	return list.Budgets[0]
}

func (r *billingRig) billed() int {
	usage := r.paid.Usage()
	return usage.Input + usage.Output
}

package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// eachLoss runs a test with a peer killed, and again with it frozen.
func eachLoss(t *testing.T, test func(t *testing.T, lose func(*suite.Process) (back func()))) {
	for name, lose := range map[string]func(*suite.Process) func(){
		"killed": func(p *suite.Process) func() { p.Kill(); return p.Start },
		"frozen": func(p *suite.Process) func() { p.Freeze(); return p.Thaw },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, lose)
		})
	}
}

// carriesOn wants an answer before any of the long timeouts. A second is the promise; the
// rest is for a busy machine.
func carriesOn(t *testing.T, c *suite.Client, path, body string) *suite.Reply {
	t.Helper()
	began := time.Now()
	reply := c.Post(path, body).Want(http.StatusOK)
	took := time.Since(began)
	if t.Logf("%s took %v", path, took.Round(time.Millisecond)); took > 3*time.Second {
		t.Error("that is too long")
	}
	return reply
}

func TestWithoutIntentRequestsStayLocal(t *testing.T) {
	t.Parallel()
	eachLoss(t, func(t *testing.T, lose func(*suite.Process) func()) {
		r := startBilling(t, suite.Apart, fake.Anthropic, "", `complexity_routing: {"1": paid, "2": paid, "3": paid}`)
		body := `{"prompt": "` + billingPrompt + `"}`
		back := lose(r.Intent)
		for range 3 {
			if reply := carriesOn(t, r.Client, "/v1/generate", body); !reply.Get("decision.local_only").Bool() || reply.Get("text").String() != fake.DefaultText {
				t.Errorf("got %s", reply.Body)
			}
		}
		if r.paid.Received("payments") {
			t.Error("the cloud was sent a request that nobody had classified")
		}
		back()
		suite.Eventually(t, "the cloud to be used again", func() bool { return r.Post("/v1/generate", body).Get("model").String() == "paid" })
	})
}

func TestWithoutTheScorerTheScoreIsThree(t *testing.T) {
	t.Parallel()
	eachLoss(t, func(t *testing.T, lose func(*suite.Process) func()) {
		r := startBilling(t, suite.Apart, fake.Anthropic, "", "")
		body := `{"prompt": "` + billingPrompt + `"}`
		back := lose(r.Scorer)
		for range 3 {
			if reply := carriesOn(t, r.Client, "/v1/generate", body); reply.Get("decision.complexity.score").Int() != 3 || reply.Get("text").String() != fake.DefaultText {
				t.Errorf("got %s", reply.Body)
			}
		}
		back()
		suite.Eventually(t, "its own score", func() bool { return r.Post("/v1/generate", body).Get("decision.complexity.score").Int() == 1 })
	})
}

func TestWithoutTokensUsageIsSpooledAndPaidCallsEndWithTheLease(t *testing.T) {
	t.Parallel()
	eachLoss(t, func(t *testing.T, lose func(*suite.Process) func()) {
		r := startBilling(t, suite.Apart, fake.Anthropic, "monthly_quota: 1e9, rpm: 1000", "", adminEnv)
		caller, sent := r.As(r.NewKey(`{"name": "ci", "rpm": 1000}`)), 0
		paid := func() bool {
			sent++
			return carriesOn(t, caller, "/v1/generate", `{"prompt": "`+billingPrompt+`", "max_tokens": 100}`).Get("model").String() == "paid"
		}
		if !paid() {
			t.Fatal("the first call was not a paid one")
		}
		r.AwaitUsage(1)
		back := lose(r.Tokens)
		// Time, and not the leased amount, must be what ends them: a lease lasts ten seconds.
		during := paid()
		time.Sleep(10 * time.Second)
		if after := paid(); !during || after {
			t.Errorf("paid during the lease: %t; after it: %t", during, after)
		}
		if refusal := caller.Post("/v1/chat/completions", billingChat("paid", billingPrompt, "")).Want(http.StatusServiceUnavailable); !strings.Contains(refusal.Body, "record") {
			t.Errorf("the refusal does not name its cause: %s", refusal.Body)
		}
		r.As("an-unknown-key").Get("/v1/models").Want(http.StatusUnauthorized)
		r.Get("/readyz").Want(http.StatusOK)

		back()
		r.AwaitUsage(sent)
		suite.Eventually(t, "paid calls to resume", paid)
		if got := r.AwaitUsage(sent).Requests; got != int64(sent) {
			t.Errorf("the ledger has %d requests, want %d", got, sent)
		}
	})
}

func TestOneTokensServiceIsEnough(t *testing.T) {
	t.Parallel()
	eachLoss(t, func(t *testing.T, lose func(*suite.Process) func()) {
		r := startCluster(t, "monthly_quota: 1e9")
		lose(r.Tokens)
		for i, router := range r.cluster.Routers {
			suite.Eventually(t, "a paid call", func() bool {
				return router.Post("/v1/chat/completions", billingChat("paid", billingPrompt, "")).Status == http.StatusOK
			})
			r.AwaitUsage(i + 1)
		}
	})
}

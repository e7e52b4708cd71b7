package e2e_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestRoutersShareTheRPMOfAProviderAndOfAKey(t *testing.T) {
	t.Parallel()
	r := startCluster(t, "rpm: 7, queue: 0")
	if n := r.inTurn(12, r.knownKey(`{"name": "slow", "rpm": 5}`), "ollama"); n != 5 {
		t.Errorf("the key got %d answers, want 5", n)
	}
	for _, reply := range r.together(24, billingChat("auto", billingPrompt, ""), r.cluster.Routers[1].Client)() {
		reply.Want(http.StatusOK)
	}
	if n := len(r.paid.Calls()); n != 7 {
		t.Errorf("the provider got %d calls, want 7", n)
	}
	r.Restart()
	if n := r.inTurn(2, r.Key, "paid"); n != 0 {
		t.Errorf("a restart made room for %d more calls", n)
	}
}

func TestWholeServersOnOneDatabaseShareAnRPM(t *testing.T) {
	t.Parallel()
	database := suite.Database(databasetest.Postgres(t))
	for i, want := range []int{http.StatusOK, http.StatusTooManyRequests} {
		r := startBilling(t, suite.OneProcess, fake.Anthropic, "rpm: 1, queue: 0", "", database)
		if reply := r.chat("paid", ""); reply.Status != want {
			t.Errorf("server %d answered %d, want %d", i+1, reply.Status, want)
		}
	}
}

func TestRoutersSplitAnRPMWhileNoTokensServiceAnswers(t *testing.T) {
	t.Parallel()
	r := startCluster(t, "")
	key := r.knownKey(`{"name": "slow", "rpm": 8}`)
	r.inTurn(2, key, "ollama")
	for _, tokens := range r.cluster.TokenServices {
		tokens.Freeze()
	}
	if n := r.inTurn(16, key, "ollama"); n != 6 {
		t.Errorf("the key got %d more answers, want 6", n)
	}
	for _, tokens := range r.cluster.TokenServices {
		tokens.Thaw()
	}
	suite.Eventually(t, "the limits to be shared again", func() bool { return strings.Contains(r.Router.Logs(), "rpm limits are shared again") })
}

func TestLostRoutersShareOfABudgetIsNeverSpentTwice(t *testing.T) {
	t.Parallel()
	const limit = 3000
	eachLoss(t, func(t *testing.T, lose func(*suite.Process) func()) {
		r := startCluster(t, "monthly_quota: 3000")
		lost, request := r.cluster.Routers[1], billingChat("auto", billingPrompt, `, "max_tokens": 400`)
		gate, full := make(chan struct{}), &fake.Usage{Input: 20, Output: 400}
		r.paid.Respond(func(req fake.Request) fake.Reply {
			return fake.Reply{Usage: &fake.Usage{Input: 20, Output: req.MaxTokens}}
		})
		r.paid.Script(fake.Reply{Usage: full}, fake.Reply{Usage: full, Gate: gate})
		lost.Post("/v1/chat/completions", request).Want(http.StatusOK)
		go lost.Try(http.MethodPost, "/v1/chat/completions", request) //nolint:errcheck // its router is about to be lost
		r.paid.AwaitCalls(2)

		back := lose(lost)
		close(gate)
		r.together(12, request)()
		suite.Eventually(t, "the lease to count as spent", func() bool { return r.budget().Unsettled > 0 })
		r.together(12, request)()
		back()
		r.together(12, request, lost.Client)()

		r.Restart()
		if b, billed := r.budget(), r.billed(); billed > limit || billed < limit*2/3 || b.Spent < float64(billed) || b.Unsettled != 0 {
			t.Errorf("the provider billed %d of %d, and the budget is %v", billed, limit, b)
		}
	})
}

func TestRouterThatIsScaledAwayLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	r := startCluster(t, "monthly_quota: 1e9")
	leaving := r.cluster.Routers[1]
	for _, reply := range r.together(200, billingChat("paid", billingPrompt, `, "max_tokens": 100`), leaving.Client)() {
		reply.Want(http.StatusOK)
	}
	// The last rows can only leave during the shutdown, and only for one of the two services.
	for _, tokens := range r.cluster.TokenServices {
		tokens.Kill()
	}
	for range 20 {
		leaving.Post("/v1/chat/completions", billingChat("ollama", billingPrompt, "")).Want(http.StatusOK)
	}
	leaving.Signal(syscall.SIGTERM)
	r.Tokens.Start()
	if code := leaving.Wait(); code != 0 {
		t.Errorf("it exited with %d", code)
	}
	if got, b := r.AwaitUsage(220), r.budget(); got.Requests != 220 || b.Spent != float64(r.billed()) || b.Reserved != 0 {
		t.Errorf("the ledger has %v and the budget is %v; the provider billed %d", got, b, r.billed())
	}
}

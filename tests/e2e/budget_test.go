package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestBudgetEndsNearlySpentWhenCallersRace(t *testing.T) {
	t.Parallel()
	const limit = 1600
	long := slices.Repeat([]string{"fine "}, 400)
	for name, tt := range map[string]struct {
		prompt, cap string
		answer      []string
	}{
		"English":                 {billingPrompt, `, "max_tokens": 100`, long},
		"English, no cap":         {billingPrompt, "", long[:40]},
		"English, longer":         {strings.Repeat(billingPrompt+", ", 8), `, "max_tokens": 50`, long},
		"Chinese":                 {"請列出付款命名空間裡所有的服務與副本數量", `, "max_tokens": 100`, long},
		"Chinese, longer, no cap": {strings.Repeat("请列出支付命名空间里所有的服务与副本数量。", 4), "", long[:40]},
	} {
		t.Run(name, func(t *testing.T) {
			suite.Both(t, func(t *testing.T, topology suite.Topology) {
				r := startBilling(t, topology, fake.Anthropic, fmt.Sprint("daily_quota: ", limit), "")
				var others []*suite.Client
				if topology == suite.Apart {
					others = append(others, r.AddRouter().Client)
				}
				r.paid.Always(fake.Reply{Text: tt.answer, Delay: 20 * time.Millisecond})
				for _, reply := range r.together(64, billingChat("paid", tt.prompt, tt.cap), others...)() {
					if reply.Status != http.StatusOK && (reply.Want(http.StatusTooManyRequests).Header.Get("Retry-After") == "") {
						t.Errorf("a refusal has no Retry-After: %s", reply.Body)
					}
				}
				billed := r.billed()
				if t.Logf("billed %d of %d", billed, limit); billed > limit || billed < limit*85/100 {
					t.Error("that is not between 85% and 100%")
				}
				suite.Eventually(t, "the budget to show what was billed", func() bool { return r.budget().Spent == float64(billed) })
			})
		})
	}
}

func TestBudgetWithRoomForThreeCallsAdmitsNoFourth(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "daily_quota: 3150", "")
		r.paid.Always(fake.Reply{Delay: 200 * time.Millisecond, Usage: &fake.Usage{Input: 20, Output: 1000}})
		for _, reply := range r.together(50, billingChat("auto", billingPrompt, `, "max_tokens": 1000`))() {
			reply.Want(http.StatusOK)
		}
		if paid, free := len(r.paid.Calls()), len(r.free.Calls()); paid != 3 || free != 47 {
			t.Errorf("%d paid calls and %d free ones, want 3 and 47", paid, free)
		}
	})
}

func TestBudgetShowsReservationsApartFromSpending(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "daily_quota: 50000", "")
		gate := make(chan struct{})
		r.paid.Always(fake.Reply{Gate: gate, Usage: &fake.Usage{Input: 10, Output: 10}})
		wait := r.together(5, billingChat("paid", billingPrompt, `, "max_tokens": 32000`))
		var asked int
		for _, call := range r.paid.AwaitCalls(5) {
			asked += call.MaxTokens
		}
		if b := r.budget(); b.Spent != 0 || b.Reserved < float64(asked) || b.Reserved > 50_000 {
			t.Errorf("with %d tokens asked for: %v", asked, b)
		}
		close(gate)
		told := 0
		for _, reply := range wait() {
			outputCap, err := strconv.Atoi(reply.Want(http.StatusOK).Header.Get("X-Signalbox-Max-Tokens"))
			if err != nil {
				outputCap = 32_000
			}
			told += outputCap
		}
		if b := r.budget(); b.Spent != 100 || b.Reserved != 0 || told != asked {
			t.Errorf("afterwards: %v; callers were told of caps of %d in all, and %d were sent", b, told, asked)
		}
	})
}

func TestBudgetOnceSpentNotifiesOnceAndLeavesLocalModels(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		hook := startWebhook(t)
		r := startBilling(t, topology, fake.Anthropic, "daily_quota: 1000", "notify: {webhook_url: '"+hook.URL+"'}")
		r.paid.Script(fake.Reply{Usage: &fake.Usage{Input: 20, Output: 700}}, fake.Reply{Usage: &fake.Usage{Input: 20, Output: 230}})
		for i, outputCap := range []int{700, 230} {
			r.chat("auto", fmt.Sprint(`, "max_tokens": `, outputCap)).Want(http.StatusOK)
			if i == 1 {
				r.chat("auto", "").Want(http.StatusOK)
			}
			hook.await(t, i+1, "")
		}
		r.AwaitUsage(3)
		suite.Eventually(t, "both notices in the egress report", func() bool { return r.Get("/v1/usage/egress").Get("sent").Int() == 4 })

		r.Router.Kill()
		r.Router.Start()
		if reply := r.chat("auto", "").Want(http.StatusOK); reply.Header.Get("X-Signalbox-Level") != "2" || len(r.paid.Calls()) != 2 {
			t.Errorf("after a crash, %d paid calls, and the headers %v", len(r.paid.Calls()), reply.Header)
		}
		if refusal := r.chat("paid", "").Want(http.StatusTooManyRequests); !strings.Contains(refusal.Body, "daily budget") {
			t.Errorf("the refusal does not name its cause: %s", refusal.Body)
		}
		r.Stop()
		if got := hook.with(""); len(got) != 2 || !strings.Contains(got[0], "70%") || !strings.Contains(got[1], "100%") {
			t.Errorf("notices = %q", got)
		}
	})
}

func TestBudgetOfAKeyBindsThatKeyOnly(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "", "", "SIGNALBOX_ADMIN_KEY="+strings.Repeat("a", 32))
		caller := r.As(r.NewKey(`{"name": "ci", "daily_usd": 0.01}`))
		r.paid.Always(fake.Text(slices.Repeat([]string{"fine "}, 100)...))
		for range 12 {
			caller.Post("/v1/chat/completions", billingChat("auto", billingPrompt, `, "max_tokens": 100`)).Want(http.StatusOK)
		}
		own := caller.AwaitUsage(12)
		if own.CostUsd > 0.01 || own.CostUsd < 0.0085 || own.Local == 0 {
			t.Errorf("the key used %v", own)
		}
		r.chat("paid", "").Want(http.StatusOK)
		r.AwaitUsage(13)
		if got := caller.Usage("").Requests; got != 12 {
			t.Errorf("the key sees %d requests, want its own 12", got)
		}
		caller.Get("/v1/usage?key=admin").Want(http.StatusForbidden)
		if spent := caller.Get("/v1/budgets").Get("budgets.#.spent").Array(); len(spent) != 1 || spent[0].Float() != own.CostUsd {
			t.Errorf("the key sees budgets that have spent %v, want %v", spent, own.CostUsd)
		}
		if metrics := r.Tokens.Get("/metrics").Body; !strings.Contains(metrics, `signalbox_budget_limit{name="ci"`) {
			t.Errorf("the budget is not among the metrics:\n%s", metrics)
		}
	})
}

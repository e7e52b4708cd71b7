package e2e_test

import (
	"bufio"
	"net/http"
	"slices"
	"strings"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// ledgerStreams holds a streamed request that asks for no usage, by its route.
var ledgerStreams = map[string]string{
	"/v1/chat/completions": billingChat("paid", billingPrompt, `, "stream": true`),
	"/v1/messages":         billingChat("paid", billingPrompt, `, "stream": true, "max_tokens": 4000`),
	"/api/chat":            billingChat("paid", billingPrompt, ""),
	"/v1/generate:stream":  `{"model": "paid", "prompt": "` + billingPrompt + `"}`,
}

func eachPaidKind(t *testing.T, test func(*testing.T, *billingRig)) {
	for _, kind := range fake.Kinds {
		t.Run(string(kind), func(t *testing.T) { test(t, startBilling(t, suite.OneProcess, kind, "daily_quota: 1000000", "")) })
	}
}

func TestLedgerPricesEachClassOfTokenOnce(t *testing.T) {
	t.Parallel()
	eachPaidKind(t, func(t *testing.T, r *billingRig) {
		r.paid.Always(fake.Reply{Usage: &fake.Usage{Input: 6010, Cached: 5000, CacheWrite: 1000, Output: 70, Reasoning: 30}})
		r.chat("paid", "").Want(http.StatusOK)
		for route, body := range ledgerStreams {
			r.Post(route, body).Want(http.StatusOK)
		}
		// Each kind reports only some of the classes.
		told := r.paid.AwaitIdle()[0].Usage
		fresh := told.Input - told.Cached - told.CacheWrite
		cost := int64(fresh*2000 + told.Cached*200 + told.CacheWrite*2500 + told.Output*10_000)
		quota := int64(told.Input - told.Cached + told.Cached/10 + told.Output)
		rows := r.AwaitAttempts(1 + len(ledgerStreams))
		for _, a := range rows {
			n := a.Tokens
			got := fake.Usage{Input: int(n.Input), Output: int(n.Output), Cached: int(n.Cached), CacheWrite: int(n.CacheWrite), Reasoning: int(n.Reasoning)}
			if got != *told || a.Estimated || a.Charge.CostNanoUsd != cost || a.Charge.QuotaTokens != quota {
				t.Errorf("recorded %v; want %+v, costing %d and counting %d", a, *told, cost, quota)
			}
		}
		if got, want := r.budget().Spent, float64(quota)*float64(len(rows)); got != want {
			t.Errorf("the budget has spent %v, want %v", got, want)
		}
	})
}

func TestLedgerEstimatesWhatAProviderDoesNotCount(t *testing.T) {
	t.Parallel()
	eachPaidKind(t, func(t *testing.T, r *billingRig) {
		r.paid.Always(fake.Reply{NoUsage: true})
		r.chat("paid", "").Want(http.StatusOK)
		for route, body := range ledgerStreams {
			r.Post(route, body).Want(http.StatusOK)
		}
		for _, a := range r.AwaitAttempts(1 + len(ledgerStreams)) {
			if !a.Estimated || a.Tokens.Input < 5 || a.Tokens.Output < 5 || a.Charge.CostNanoUsd == 0 {
				t.Errorf("recorded %v", a)
			}
		}
	})
}

func TestLedgerChargesAStreamThatItsCallerLeft(t *testing.T) {
	t.Parallel()
	eachPaidKind(t, func(t *testing.T, r *billingRig) {
		r.paid.Always(fake.Reply{Text: slices.Repeat([]string{"the "}, 400), After: 220, Fault: fake.Hang})
		for route, body := range ledgerStreams {
			req, err := r.NewRequest(t.Context(), http.MethodPost, route, body)
			if err != nil {
				t.Fatal(err)
			}
			resp, err := r.HTTP.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			for lines, seen := bufio.NewScanner(resp.Body), 0; seen < 200 && lines.Scan(); {
				seen += strings.Count(lines.Text(), "the ")
			}
			resp.Body.Close()
		}
		for _, a := range r.AwaitAttempts(len(ledgerStreams)) {
			if a.Outcome != tokensv1.Outcome_OUTCOME_CANCELED || !a.Estimated || a.Tokens.Input == 0 || a.Tokens.Output < 150 || a.Tokens.Output > 300 {
				t.Errorf("after about 200 tokens, recorded %v", a)
			}
		}
	})
}

func TestLedgerHasARowForEachAttemptAndNoPrompt(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startBilling(t, topology, fake.Anthropic, "", "")
		r.paid.Always(fake.Reply{Fault: fake.ServerError})
		id := r.chat("auto", "").Want(http.StatusOK).Header.Get("X-Request-Id")
		rows := r.AwaitAttempts(3)
		for i, a := range rows {
			answered := i == 0
			if a.RequestId != id || int(a.Number) != 3-i || a.Local != answered || (a.Outcome == tokensv1.Outcome_OUTCOME_ANSWERED) != answered ||
				a.Charge.CostNanoUsd != 0 || a.Host == "" || a.PolicyHash == "" || a.RulesVersion == "" || a.Facts.GetScore() == 0 {
				t.Errorf("row %d of request %s is %v", i, id, a)
			}
		}
		if listed := r.Get("/v1/usage/attempts?request_id=" + id); len(listed.Get("attempts").Array()) != 3 || strings.Contains(listed.Body, "payments") {
			t.Errorf("the request's rows are %s", listed.Body)
		}
		file := r.Get("/v1/usage:export?group_by=provider,intent").Want(http.StatusOK)
		if !strings.HasPrefix(file.Header.Get("Content-Type"), "text/csv") || !strings.Contains(file.Body, "\npaid,QUERY,2,") {
			t.Errorf("exported %v:\n%s", file.Header, file.Body)
		}
		egress := r.Get("/v1/usage/egress").Want(http.StatusOK)
		if egress.Get("sent").Int() != 2 || egress.Get("kept_local").Int() != 1 || "http://"+egress.Get("rows.0.host").String() != r.paid.URL {
			t.Errorf("the egress report is %s", egress.Body)
		}
	})
}

package e2e_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestAReplaySaysWhenBudgetsRunOut(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := newReplayRig(t)
		sys := rig.start(t, topology, rig.policy(""))
		ci := sys.As(sys.NewKey(`{"name": "ci", "monthly_usd": 50}`))
		for range 5 {
			replayAsk(ci, "auto", "restart it", "", 5).Want(http.StatusOK)
		}
		newestFirst := sys.AwaitAttempts(5)
		candidate := strings.Replace(rig.policy(""), "monthly_quota: unlimited, daily_quota: unlimited", "monthly_quota: 2500, daily_quota: unlimited", 1)
		r := replayOn(sys, candidate)
		// Two answers fit Claude's quota, at $0.003 each; the other three cost $0.00225 at Gemini.
		if r.GetMoved() != 0 || r.GetCandidateDiverted() != 3 || math.Abs(r.GetCandidateCostUsd()-0.01275) > 1e-12 || len(r.GetBudgets()) != 2 {
			t.Fatalf("got %v", r)
		}
		quota, key := r.GetBudgets()[0], r.GetBudgets()[1]
		if o := quota.GetCandidate(); quota.GetName() != "claude" || quota.GetCurrent() != nil || o.GetPeak() != 5500 ||
			!o.GetExhaustedTime().AsTime().Equal(newestFirst[2].GetTime().AsTime()) {
			t.Errorf("Claude's quota: %v", quota)
		}
		if key.GetName() != "ci" || key.GetCurrent().GetPeak() != 0.015 || key.GetCandidate().GetPeak() != 0.01275 || key.GetCandidate().GetExhaustedTime() != nil {
			t.Errorf("the key's budget: %v", key)
		}
		file := suite.WriteFile(t, "candidate.yaml", candidate)
		if out := sys.CLI("replay", file).Want(0).Stdout; !strings.Contains(out, "0 of 5 requests") || !strings.Contains(out, "5500 of 2500 tokens: runs out") {
			t.Errorf("replay printed %s", out)
		}
		since, until := newestFirst[3].GetTime().AsTime().Format("2006-01-02T15:04:05.999999999Z"), newestFirst[0].GetTime().AsTime().Format("2006-01-02T15:04:05.999999999Z")
		if out := sys.CLI("replay", "--json", "--since", since, "--until", until, file).Want(0); out.Get("requests").Int() != 3 {
			t.Errorf("a span of three requests: %s", out.Stdout)
		}
		if out := sys.CLI("replay", "--until", "2001-01-01", file).Want(0); !strings.Contains(out.Stdout, "no request") {
			t.Errorf("an empty span: %s", out.Stdout)
		}
		sys.CLI("replay", "--since", "yesterday", file).Want(2)
		ci.Post("/v1/replay", &routerv1.ReplayRequest{Policy: candidate}).Want(http.StatusForbidden)
	})
}

func TestACandidateSeesNoVariableAndReachesNoHost(t *testing.T) {
	t.Parallel()
	rig := newReplayRig(t)
	sys := rig.start(t, suite.OneProcess, rig.policy(""))
	replayAsk(sys.Client, "auto", "restart it", "", 1).Want(http.StatusOK)
	other := fake.New(t, fake.Ollama, fake.Options{})
	naming := func(variable string) string {
		candidate := fmt.Sprintf("providers: {ollama: {base_url: %q, api_key_env: %s}}\n", other.URL, variable) +
			fmt.Sprintf("notify: {webhook_url: %q, telegram: {base_url: %[1]q, chats: [1], token_env: %s}}", other.URL, variable)
		return strings.ReplaceAll(sys.Post("/v1/replay", &routerv1.ReplayRequest{Policy: candidate}).Want(http.StatusOK).Body, variable, "NAME")
	}
	if set, unset := naming("UNRELATED"), naming("NO_SUCH_VARIABLE"); set != unset || strings.Contains(set, "private-value") || !strings.Contains(set, "NAME is taken to be set") {
		t.Errorf("a variable that is set gives\n%s\nand one that is not\n%s", set, unset)
	}
	if n := len(other.Calls()) + len(other.Lookups()); n > 0 {
		t.Errorf("the candidate's host got %d requests", n)
	}
}

func TestABadCandidateIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	sys := suite.Start(t, suite.Apart, "")
	for text, want := range map[string]string{
		"{\n\"complexity_routing\": {\"4\": \"gemnii\"}}": `candidate.json:2: complexity_routing.4: "gemnii"`,
		"complexity: {weights: {metrics: 1e9}}":           "complexity.weights.metrics",
		"\n":                                              "is empty",
		"degradation: {contact: caf\xe9}":                 "not UTF-8",
	} {
		if out := sys.CLI("replay", suite.WriteFile(t, "candidate.json", text)).Want(2); !strings.Contains(out.Stderr, want) {
			t.Errorf("%q: %s", text, out.Stderr)
		}
	}
	sys.Tokens.Stop()
	if reply := sys.Post("/v1/replay", `{"policy": "{}"}`).Want(http.StatusServiceUnavailable); reply.Get("moved").Exists() {
		t.Errorf("with no ledger: %s", reply.Body)
	}
}

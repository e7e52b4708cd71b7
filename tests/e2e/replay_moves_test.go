package e2e_test

import (
	"maps"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// replayServed sends the traffic, and returns the model that got each request, if one did.
func replayServed(sys *suite.System) (models []string) {
	replies, byRequest := replayTraffic(sys), make(map[string]string)
	for _, a := range sys.AwaitAttempts(1) {
		byRequest[a.GetRequestId()] = a.GetProvider() + "/" + a.GetModel()
	}
	for _, reply := range replies {
		models = append(models, byRequest[reply.Header.Get("X-Request-Id")])
	}
	return models
}

// Each candidate is also put in force, and sent the same traffic.
func TestAReplayForetellsWhatTheCandidateReallyDoes(t *testing.T) {
	t.Parallel()
	const aliases = "aliases: {big: claude, either: vllm}\n"
	rig := newReplayRig(t)
	var systems []*suite.System
	var before []string
	for _, topology := range []suite.Topology{suite.OneProcess, suite.Apart} {
		sys := rig.start(t, topology, rig.policy(aliases))
		systems, before = append(systems, sys), replayServed(sys)
	}
	for name, candidate := range map[string]string{
		"scores":      aliases + `complexity_routing: {"1": claude, "4": vllm, "5": keyless}`,
		"intents":     aliases + `intent_overrides: {QUERY: "toolless:1b", RESTART: gemini}`,
		"weights":     aliases + "complexity: {weights: {affected_services: 0.75, severity: 0, cross_namespace: -1}}",
		"allow_cloud": aliases + "privacy: {allow_cloud: [diagnose]}\n" + `complexity_routing: {"1": gemini}` + "\nintent_overrides: {QUERY: claude}",
		"aliases":     "aliases: {gpt-4o: gemini, either: claude}",
	} {
		t.Run(name, func(t *testing.T) {
			inForce := rig.start(t, suite.OneProcess, rig.policy(candidate))
			want, requests := make(map[[2]string]int64), int64(0)
			for i, after := range replayServed(inForce) {
				if before[i] != "" {
					requests++
				}
				if before[i] != "" && before[i] != after {
					want[[2]string{before[i], after}]++
				}
			}
			calls := rig.calls()
			for _, sys := range systems {
				report, got, moved := replayOn(sys, rig.policy(candidate)), make(map[[2]string]int64), int64(0)
				for _, m := range report.GetMoves() {
					got[[2]string{m.GetFrom(), m.GetTo()}], moved = m.GetRequests(), moved+m.GetRequests()
					if leaves := strings.HasPrefix(m.GetFrom(), "ollama/") && m.GetTo() != "" && !strings.HasPrefix(m.GetTo(), "ollama/"); m.GetLeavesLocal() != leaves {
						t.Errorf("%s: %v", sys.Topology, m)
					}
				}
				if len(want) == 0 || !maps.Equal(got, want) || report.GetMoved() != moved || report.GetRequests() != requests {
					t.Errorf("%s: want %v of %d, got %v", sys.Topology, want, requests, report)
				}
				now, then := sys.Usage("").GetCostUsd(), inForce.Usage("").GetCostUsd()
				if math.Abs(report.GetCurrentCostUsd()-now)+math.Abs(report.GetCandidateCostUsd()-then)+math.Abs(report.GetCostChangeUsd()-then+now) > 1e-12 {
					t.Errorf("%s: the cost went from %v to %v, got %v", sys.Topology, now, then, report)
				}
			}
			if rig.calls() != calls {
				t.Error("a replay called a model")
			}
		})
	}
}

func TestReplayingThePolicyInForceMovesNothing(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := newReplayRig(t)
		policy := rig.policy(`complexity_routing: {"2": keyless, "1": "toolless:1b"}`)
		sys := rig.start(t, topology, policy)
		rig.claude.Always(fake.Reply{Fault: fake.ServerError})
		rig.gemini.Script(fake.Reply{Fault: fake.Garbage})
		rig.vllm.Always(fake.Reply{Fault: fake.ServerError})
		replayAsk(sys.Client, "vllm", "restart it", "", 1).Want(http.StatusServiceUnavailable)
		replayTraffic(sys)
		attempts, requests := sys.AwaitAttempts(1), make(map[string]bool)
		for _, a := range attempts {
			requests[a.GetRequestId()] = true
		}
		if len(attempts) < len(requests)+3 {
			t.Fatalf("%d attempts for %d requests is too few retries", len(attempts), len(requests))
		}
		// The second differs in nothing that routes, so it is planned as a policy of its own.
		for _, candidate := range []string{policy, policy + "\ndegradation: {contact: ops}"} {
			out := sys.CLI("replay", "--json", suite.WriteFile(t, "same.yaml", candidate)).Want(0)
			if !out.Get("moved").Exists() || out.Get("moved").Int() != 0 || out.Get("cost_change_usd").Float() != 0 || out.Get("requests").Int() != int64(len(requests)) {
				t.Errorf("of %d requests: %s", len(requests), out.Stdout)
			}
		}
	})
}

func TestAStandInStaysUnderTheBuiltInPolicyOnly(t *testing.T) {
	t.Parallel()
	ollama := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("mistral:7b")})
	sys := suite.Start(t, suite.OneProcess, "", "OLLAMA_HOST="+ollama.URL)
	suite.Eventually(t, "the stand-in", func() bool { return strings.Contains(sys.Logs(), "stands in") })
	for score := 1; score <= 5; score++ {
		replayAsk(sys.Client, "auto", "restart it", "", score).Want(http.StatusOK)
	}
	replayAsk(sys.Client, "mistral:7b", "restart it", "", 1).Want(http.StatusOK)
	for _, candidate := range []string{"{}", sys.CLI("init", "-").Want(0).Stdout} {
		if report := replayOn(sys, candidate); report.GetMoved() != 0 || report.GetRequests() != 6 {
			t.Errorf("%s: %v", candidate, report)
		}
	}
	if report := replayOn(sys, "ledger: {retention_days: 7}"); report.GetMoved() != 6 || !strings.Contains(replayNotes(report), "ollama pull llama3.2:3b") {
		t.Errorf("a file with the missing models: %v", report)
	}
}

func TestAReplaySaysWhatItCannotKnow(t *testing.T) {
	t.Parallel()
	rig := newReplayRig(t)
	sys := rig.start(t, suite.OneProcess, rig.policy(""))
	logs := "restart it\n" + strings.Repeat("2027-01-05T10:00:01Z ERROR db: connection refused\n", 5)
	replayAsk(sys.Client, "gemini-3.8-flash", logs, "", 1).Want(http.StatusOK)
	replayAsk(sys.Client, "gemini-3.8-flash", "restart postgres://app:"+"Zq81mNw7x@db/orders", "", 1).Want(http.StatusOK)
	for _, tt := range []struct {
		candidate, note string
		moved           int64
	}{
		{"privacy: {allow_cloud: [diagnose, logs, attachments]}", "not certain for 1 of the requests", 1},
		{"privacy: {patterns: [PROJ-1]}", "keeps its recorded findings", 0},
		{"intent: {keywords: {RESTART: [kick]}}", "keeps its recorded intent", 0},
	} {
		if report := replayOn(sys, rig.policy(tt.candidate)); report.GetMoved() != tt.moved || !strings.Contains(replayNotes(report), tt.note) {
			t.Errorf("%s: %v", tt.candidate, report)
		}
	}
	if notes := replayNotes(replayOn(sys, rig.policy(""))); strings.Contains(notes, "recorded") || strings.Contains(notes, "certain") {
		t.Errorf("the policy in force raised doubts: %s", notes)
	}
}

package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// answered asks the provider "one" so many times, and counts the answers.
func (r *reloadRig) answered(times int) (n int) {
	for range times {
		if r.ask("one").Status == http.StatusOK {
			n++
		}
	}
	return n
}

func TestAReloadRefillsNoRate(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startReloading(t, topology, "rpm: 2, queue: 0", "")
		for i, step := range []struct {
			settings string
			want     int
		}{{"rpm: 2", 2}, {"rpm: 2", 0}, {"rpm: 3", 1}, {"rpm: 1", 0}, {"tpm: 0", 4}, {"rpm: 3", 0}} {
			r.reload(step.settings+", queue: 0", fmt.Sprintf("aliases: {step%d: one}", i))
			if got := r.answered(4); got != step.want {
				t.Errorf("step %d, with %s: %d answers, want %d", i, step.settings, got, step.want)
			}
		}
	})
}

func TestAReloadRefillsNoBudget(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r := startReloading(t, topology, "daily_quota: 3000", "")
		r.one.Always(fake.Reply{Text: []string{"Fine."}, Usage: &fake.Usage{Input: 10, Output: 990}})
		before := r.answered(5)
		r.reload("daily_quota: 3000", "aliases: {same: one}")
		same := r.answered(5)
		r.reload("daily_quota: 5000", "")
		if raised := r.answered(5); before != 3 || same != 0 || raised != 2 {
			t.Errorf("%d, %d and %d answers, want 3, 0 and 2", before, same, raised)
		}
	})
}

func TestHealthCarriesOverWhileTheServerIsTheSame(t *testing.T) {
	t.Parallel()
	for _, fault := range []fake.Fault{fake.ServerError, fake.NoCredit} { // a breaker, and parking
		r := startReloading(t, suite.OneProcess, "", "")
		r.one.Always(fake.Reply{Fault: fault})
		r.answered(3)
		calls := len(r.one.Calls())
		r.reload("circuit_breaker: {failure_threshold: 9}", "")
		if r.answered(2); len(r.one.Calls()) != calls {
			t.Errorf("%s: a reload let calls through", fault)
		}
		r.one = fake.New(t, fake.OpenAI, fake.Options{})
		r.reload("", "")
		r.ask("one").Want(http.StatusOK)
	}
}

func TestCallsUnderWayKeepTheirPolicyAndTheirPlace(t *testing.T) {
	t.Parallel()
	r := startReloading(t, suite.OneProcess, "concurrency: 1", "")
	gate, first := make(chan struct{}), r.one
	first.Always(fake.Reply{Text: strings.SplitAfter("One two three four five six PROJECT-7 end", " "), After: 5, Gate: gate})
	running := chatWire.open(t, r.Client, wireRequest{model: "one", stream: true})
	running.await("One")
	queued := chatWire.open(t, r.Client, wireRequest{model: "one", stream: true})
	waiting := func(n float64) {
		suite.Eventually(t, "the queue", func() bool { return routerGauge(r.Client, "signalbox_queue_length") == n })
	}
	waiting(1)

	r.one = fake.New(t, fake.OpenAI, fake.Options{})
	r.one.Always(fake.Text("It is PROJECT-7."))
	r.reload("concurrency: 1", `safety: {deny: ["PROJECT-[0-9]"]}`)
	later := chatWire.open(t, r.Client, wireRequest{model: "one", stream: true})
	waiting(2)
	close(gate)
	for _, call := range []openCall{running, queued} {
		chatWire.answer(&suite.Reply{Status: http.StatusOK, Body: call.finish()}).says(t, "One two three four five six PROJECT-7 end")
	}
	if body := later.finish(); strings.Contains(body, "PROJECT-7") || len(r.one.Calls()) != 1 {
		t.Errorf("the new policy does not hold for a new request: %s", body)
	}
	if rows := r.AwaitAttempts(3); rows[0].PolicyHash == rows[1].PolicyHash || rows[1].PolicyHash != rows[2].PolicyHash {
		t.Errorf("the rows do not name their policies: %v", rows)
	}
}

// Each policy has its own intent, score and target for one request, and its own Ollama models.
func TestManyReloadsMixNoPoliciesAndLeakNothing(t *testing.T) {
	t.Parallel()
	r := startReloading(t, suite.OneProcess, "", "")
	rules := []string{
		"intent: {keywords: {ROLLBACK: [frobnicate]}}\ncomplexity: {weights: {cross_cluster: 4}}\nintent_overrides: {ROLLBACK: one, SCALE: ollama}",
		"intent: {keywords: {SCALE: [frobnicate]}}\ncomplexity: {weights: {cross_cluster: 2}}\nintent_overrides: {ROLLBACK: ollama, SCALE: two}",
	}
	reloads := 0
	reload := func(times int) {
		for range times {
			reloads++
			policy := r.policy(fmt.Sprintf("timeouts: {connect: %d}, rpm: 1000000, fallback_models: [m%[1]d]", reloads), rules[reloads%2])
			models := fmt.Sprintf(`models: {default: "qwen2.5:7b-instruct", intent: "i%d", embedding: "e%[1]d"}, concurrency`, reloads)
			r.awaitAll(reloadedLine, func() { r.write(r.PolicyFile, strings.Replace(policy, "concurrency", models, 1)); r.hangUp() })
			r.ask("one").Want(http.StatusOK)
		}
	}
	reload(1)
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	callers.Go(func() {
		for !done.Load() {
			reply, err := r.Try(http.MethodPost, "/v1/route", `{"text": "frobnicate it", "context": {"cross_cluster": true}}`)
			if err != nil {
				t.Error(err)
				return
			}
			if got := reply.Get("[intent,complexity.score,model]").Raw; got != `["ROLLBACK",5,"one"]` && got != `["SCALE",3,"two"]` {
				t.Errorf("a decision of neither policy: %s", reply.Body)
				return
			}
		}
	})
	reload(20)
	warm := readFootprint(r.Client)
	reload(150)
	done.Store(true)
	callers.Wait()
	warm.awaitWithin(t, r.Client, footprint{goroutines: 20, descriptors: 15, heapMiB: 8})
}

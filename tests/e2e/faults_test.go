package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// faultRig gives each case a model of its own, so that none meets another's breaker.
// It is the provider "caseN", and falls back to "spare-model".
type faultRig struct {
	*suite.System
	first *fake.Provider
}

func startFaultRig(t *testing.T, topology suite.Topology, kind fake.Kind, cases int) faultRig {
	model := map[fake.Kind]string{fake.Ollama: "qwen2.5:7b-instruct", fake.Gemini: "gemini-3.8-flash", fake.Anthropic: "claude-sonnet-5-5", fake.OpenAI: "gpt-4o-mini"}[kind]
	rig := faultRig{first: fake.New(t, kind, fake.Options{Models: fake.Named(model, "spare-model")})}
	policy := "providers:\n"
	for i := range cases {
		policy += fmt.Sprintf("  case%d: {kind: %s, base_url: %q, api_key_env: PROVIDER_KEY, model: %q, fallback_models: [spare-model], timeouts: {first_token: 2, reply: 2}}\n",
			i, kind, rig.first.URL, model)
	}
	rig.System = suite.Start(t, topology, policy, "PROVIDER_KEY=provider-key")
	return rig
}

// What a fault leads to when the first target keeps having it.
type faultOutcome struct {
	status        int
	level         string
	first, spare  int
	cause         string
	refused, torn bool
}

func wantedOf(kind fake.Kind, fault fake.Fault, stream bool) faultOutcome {
	want := faultOutcome{status: http.StatusOK, level: "2", first: 2, spare: 1}
	switch fault {
	case fake.Hang:
		want.first, want.cause = 1, "timeout"
	case fake.BadKey:
		want.first, want.cause = 1, "auth"
	case fake.NoCredit:
		want.first, want.cause = 1, "billing"
	case fake.QuotaSpent:
		if kind != fake.Ollama { // which words both 429s alike
			want.first = 1
		}
	case fake.RateLimited:
		want.cause = "rate_limit"
	case fake.ServerError, fake.Overloaded, fake.Reset:
		want.cause = "unavailable"
	case fake.Garbage, fake.Empty:
		want.cause = "malformed"
	case fake.BadRequest:
		return faultOutcome{status: http.StatusBadRequest, first: 1}
	case fake.CutAfterToken:
		if stream {
			return faultOutcome{status: http.StatusOK, level: "0", first: 1, torn: true}
		}
	case fake.Refusal:
		if kind == fake.Ollama { // it has no way to mark one
			return faultOutcome{status: http.StatusOK, level: "0", first: 1}
		}
		return faultOutcome{status: http.StatusOK, level: "3", first: 1, cause: "refusal", refused: true}
	}
	return want
}

func TestFaultMatrix(t *testing.T) {
	t.Parallel()
	for k, kind := range fake.Kinds {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", kind, stream), func(t *testing.T) {
				t.Parallel()
				rig := startFaultRig(t, suite.OneProcess, kind, len(fake.Faults))
				for i, fault := range fake.Faults {
					wire := clientWires[(i+k)%len(clientWires)]
					t.Run(string(fault)+"/"+wire.name, func(t *testing.T) { checkFault(t, rig, wire, fault, fmt.Sprint("case", i), stream) })
				}
				if rows, calls := rig.AwaitUsage(len(rig.first.Calls())).GetRequests(), len(rig.first.Calls()); int(rows) != calls {
					t.Errorf("the ledger has %d rows for %d calls", rows, calls)
				}
			})
		}
	}
}

func checkFault(t *testing.T, rig faultRig, wire clientWire, fault fake.Fault, model string, stream bool) {
	rig.first.Respond(func(r fake.Request) fake.Reply {
		if strings.HasPrefix(r.Model, "spare-model") {
			return fake.Text("From the spare.")
		}
		return fake.Reply{Fault: fault}
	})
	before := len(rig.first.Calls())
	answer := wire.send(rig.In(t), wireRequest{model: model, stream: stream})
	want := wantedOf(rig.first.Kind, fault, stream)
	got := faultOutcome{status: answer.Status, level: answer.Header.Get("X-Signalbox-Level"), cause: want.cause, refused: want.refused, torn: want.torn}
	for _, call := range rig.first.Calls()[before:] {
		if strings.HasPrefix(call.Model, "spare-model") {
			got.spare++
		} else {
			got.first++
		}
	}
	if got != want || !strings.Contains(answer.Header.Get("X-Signalbox-Cause"), want.cause) {
		t.Fatalf("got %+v because of %q, want %+v: %.600s", got, answer.Header.Get("X-Signalbox-Cause"), want, answer.Body)
	}
	switch {
	case want.spare > 0:
		answer.says(t, "From the spare.")
	case want.torn && (answer.done || answer.failure == ""):
		t.Errorf("a cut stream did not end in an error: %s", answer.Body)
	case want.refused && (!strings.Contains(answer.Body, "cannot be answered") || !strings.Contains(answer.Body, "refusal") && !strings.Contains(answer.Body, "content_filter")):
		t.Errorf("the refusal is not marked as one: %s", answer.Body)
	}
}

func TestWhenNoModelAnswersEachInterfaceSaysSoInItsOwnWay(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := startKinds(t, kindsOptions{topology: topology, route: []fake.Kind{fake.Ollama, fake.Gemini}})
		rig.fakes[fake.Ollama].Stop()
		const question = "Why does the payments pod keep crashing?"
		wholeAndStreamed(t, func(t *testing.T, stream bool) {
			for _, wire := range clientWires {
				answer := wire.send(rig.In(t), wireRequest{prompt: question, stream: stream})
				h := answer.Header
				if answer.Status != http.StatusServiceUnavailable || h.Get("Retry-After") == "" || h.Get("X-Should-Retry") != "false" || h.Get("X-Signalbox-Level") != "3" ||
					!strings.Contains(answer.Body, "must stay local") || !strings.Contains(answer.Body, "not reachable") || strings.Contains(answer.Body, "payments") {
					t.Errorf("%s: status %d, %v: %s", wire.name, answer.Status, h, answer.Body)
				}
			}
			path := map[bool]string{false: "/v1/generate", true: "/v1/generate:stream"}[stream]
			if body := rig.In(t).Post(path, `{"prompt":`+suite.Quote(question)+`}`).Want(http.StatusOK).Body; !strings.Contains(body, "LEVEL_CANNED") {
				t.Errorf("%s: %s", path, body)
			}
		})
		if out := rig.CLI("ask", question).Want(3); out.Stdout != "" || !strings.Contains(out.Stderr, "not reachable") {
			t.Errorf("ask printed %q and %q", out.Stdout, out.Stderr)
		}
		if calls := rig.fakes[fake.Gemini].Calls(); len(calls) > 0 {
			t.Errorf("a diagnosis reached the cloud %d times", len(calls))
		}
	})
}

func TestEveryRequestIsAnsweredWhileTheFirstProviderFailsHalfItsCalls(t *testing.T) {
	t.Parallel()
	const requests, callers = 10_000, 100
	rig := startKinds(t, kindsOptions{route: []fake.Kind{fake.OpenAI, fake.Anthropic}})
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(5, 5))
	faults := []fake.Fault{fake.ServerError, fake.Overloaded, fake.Garbage, fake.Empty, fake.CutBeforeToken}
	rig.fakes[fake.OpenAI].Respond(func(fake.Request) fake.Reply {
		mu.Lock()
		defer mu.Unlock()
		if n := random.IntN(2 * len(faults)); n < len(faults) {
			return fake.Reply{Fault: faults[n]}
		}
		return fake.Reply{}
	})
	var answered atomic.Int64
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range requests / callers {
				reply, err := rig.Try(http.MethodPost, chatWire.path, chatWire.body(wireRequest{}))
				if err == nil && reply.Get("choices.0.message.content").String() == fake.DefaultText {
					answered.Add(1)
				}
			}
		})
	}
	all.Wait()
	if answered.Load() != requests {
		t.Errorf("%d of %d requests got an answer", answered.Load(), requests)
	}
}

package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// investigation is how HolmesGPT opens.
func investigation() wireRequest {
	return wireRequest{system: plainProse(23 << 10), prompt: "Why does the checkout pod keep crashing?", tools: clusterTools}
}

// podLog is about 25,000 tokens.
var podLog = strings.Repeat("2027-01-02T10:15:00Z ERROR checkout could not reach the database\n", 1540)

func callPods(req fake.Request) fake.Reply {
	return fake.Reply{ToolCalls: []fake.ToolCall{{Name: "list_pods", Arguments: fmt.Sprintf(`{"zone":"z%d"}`, len(req.ToolResults()))}}}
}

func TestATenRoundInvestigationStaysLocalAndWhole(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{route: []fake.Kind{fake.Anthropic, fake.Gemini}, window: 400_000})
	ollama, req := rig.fakes[fake.Ollama], investigation()
	ollama.Respond(callPods)
	for range 10 {
		req.rounds = append(req.rounds, wireRound{chatWire.send(rig.Client, req).complete(t).calls, podLog})
	}
	ollama.Respond(nil)
	chatWire.send(rig.Client, req).says(t, fake.DefaultText)
	if got := latestCall(ollama); len(got.ToolResults()) != 10 || got.Tokens < 250_000 || got.Truncated || got.System != req.system {
		t.Errorf("the model saw %d results in %d tokens; truncated: %t", len(got.ToolResults()), got.Tokens, got.Truncated)
	}
	if calls := len(rig.fakes[fake.Anthropic].Calls()) + len(rig.fakes[fake.Gemini].Calls()); calls > 0 {
		t.Errorf("clouds got %d calls", calls)
	}
}

func TestTheUsableWindowIsInTheModelListAndTheOverflowError(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{window: 32_768})
	if list := rig.Get("/v1/models").Want(http.StatusOK); list.Get(`data.#(id=="auto").context_window`).Int() != 32_768 {
		t.Errorf("the models are %s", list.Body)
	}
	req := investigation()
	for _, id := range []string{"call_1", "call_2"} {
		req.rounds = append(req.rounds, wireRound{[]fake.ToolCall{{ID: id, Name: "list_pods", Arguments: "{}"}}, podLog})
	}
	signs := map[string]string{"chat": "context_length_exceeded", "responses": "context_length_exceeded", "messages": `"prompt is too long`, "ollama": "context length"}
	for _, wire := range clientWires {
		for _, req.stream = range []bool{false, true} {
			answer := wire.send(rig.Client, req)
			if answer.Status != http.StatusBadRequest || !strings.Contains(answer.failure, "32768") || !strings.Contains(answer.Body, signs[wire.name]) {
				t.Errorf("%s: status %d: %s", wire.name, answer.Status, answer.Body)
			}
		}
	}
}

func TestFortyToolRounds(t *testing.T) {
	t.Parallel()
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		p.provider.Respond(callPods)
		req := wireRequest{tools: clusterTools}
		for round := range 40 {
			req.stream = round%2 == 0
			req.rounds = append(req.rounds, wireRound{p.send(req).complete(t).calls, fmt.Sprintf("%d are ready.", round)})
		}
		p.provider.Respond(nil)
		p.send(req).says(t, fake.DefaultText)
		results := latestCall(p.provider).ToolResults()
		for round, result := range results {
			if !strings.Contains(result.Text, fmt.Sprintf("%d are ready.", round)) {
				t.Fatalf("result %d is %q", round, result.Text)
			}
		}
		if rejected := p.provider.Rejections(); len(results) != 40 || len(rejected) > 0 {
			t.Errorf("the model saw %d results, and rejected %d calls", len(results), len(rejected))
		}
	})
}

// k8sgpt gives up on its first error, so what can pass must not reach it.
func TestAClientThatNeverRetriesSeesNoPassingError(t *testing.T) {
	t.Parallel()
	t.Run("from the provider", func(t *testing.T) {
		rig := startKinds(t, kindsOptions{})
		calls := map[fake.Kind]openCall{}
		for kind, provider := range rig.fakes {
			provider.Script(fake.Reply{Fault: fake.RateLimited})
			calls[kind] = chatWire.open(t, rig.Client, wireRequest{model: string(kind)})
		}
		for kind, call := range calls {
			if !call.await(fake.DefaultText) {
				t.Errorf("%s's 429 reached the client", kind)
			}
		}
	})
	t.Run("from a burst of its own", func(t *testing.T) {
		rig := startKinds(t, kindsOptions{})
		rig.fakes[fake.Ollama].Always(fake.Reply{Text: []string{"Served."}, Delay: 10 * time.Millisecond})
		var calls []openCall
		for range 30 {
			calls = append(calls, chatWire.open(t, rig.Client, wireRequest{}))
		}
		for i, call := range calls {
			if !call.await("Served.") {
				t.Errorf("call %d got no answer", i)
			}
		}
	})
}

func TestStockModelNamesAreRouted(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for _, wire := range clientWires {
		for _, model := range []string{"gpt-4o", "gpt-3.5-turbo", "claude-3-5-sonnet-20241022", "gemini-2.5-pro"} {
			wire.send(rig.Client, wireRequest{model: model}).says(t, fake.DefaultText)
		}
		if answer := wire.send(rig.Client, wireRequest{model: "qwne"}); answer.Status != http.StatusNotFound || !strings.Contains(answer.failure, "qwne") {
			t.Errorf("%s: status %d: %s", wire.name, answer.Status, answer.Body)
		}
	}
	if calls := rig.fakes[fake.Ollama].Calls(); len(calls) != 4*len(clientWires) {
		t.Errorf("the routed model got %d calls", len(calls))
	}
}

func TestNullInsideAnEnum(t *testing.T) {
	t.Parallel()
	tools := []fake.Tool{{Name: "list_pods", Schema: []byte(`{"type":"object","additionalProperties":false,"required":["phase"],` +
		`"properties":{"phase":{"type":["string","null"],"enum":["Running","Pending",null]}}}`)}}
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		calls := p.send(wireRequest{tools: tools}).complete(t).calls
		if schema := string(latestCall(p.provider).Tools[0].Schema); len(calls) != 1 || !strings.Contains(schema, `"Pending"`) || !strings.Contains(schema, "null") {
			t.Errorf("the provider got %s, and gave %v", schema, calls)
		}
	})
}

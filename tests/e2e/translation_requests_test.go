package e2e_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
)

const droppedFieldsHeader = "X-Signalbox-Dropped"

// clusterTools have their keys out of alphabetical order, and a number that a float would round.
var clusterTools = []fake.Tool{
	{Name: "list_pods", Schema: []byte(`{"type":"object","properties":{"zone":{"type":"string"},"after":{"type":"integer","enum":[9007199254740993]}},"required":["zone"]}`)},
	{Name: "list_nodes", Schema: []byte(`{"type":"object","properties":{"zone":{"type":"string"}},"required":["zone"]}`)},
}

func TestEachProviderGetsItsOwnStopAndCap(t *testing.T) {
	t.Parallel()
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		answer := p.send(wireRequest{system: "Answer in English.", stop: "rollout", maxTokens: 77}).complete(t)
		got := latestCall(p.provider)
		if got.MaxTokens != 77 || got.System != "Answer in English." || got.LastUserText() != wirePrompt {
			t.Errorf("the provider got %s", got.Body)
		}
		if p.wire.name != "responses" && (!slices.Equal(got.Stop, []string{"rollout"}) || strings.Contains(answer.text, "rollout")) {
			t.Errorf("the provider got the stops %q, and the answer is %q", got.Stop, answer.text)
		}
	})
}

func TestSamplingIsCarriedOverOrReported(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, p kindsPair) {
		answer := p.send(wireRequest{sampling: `"temperature":1e-8,"top_p":0.9,`}).says(t, fake.DefaultText)
		got, dropped := latestCall(p.provider), answer.Header.Get(droppedFieldsHeader)
		for name, value := range map[string]struct {
			got  *float64
			want float64
		}{"temperature": {got.Temperature, 1e-8}, "top_p": {got.TopP, 0.9}} {
			if sent := value.got != nil; sent == strings.Contains(dropped, name) || sent && *value.got != value.want {
				t.Errorf("%s: the provider got %s, and the reply reports %q", name, got.Body, dropped)
			}
		}
	}
	startKinds(t, kindsOptions{}).eachPair(t, check)
	t.Run("a model that takes only one", func(t *testing.T) {
		startKinds(t, kindsOptions{claude: "claude-haiku-4-5"}).eachPair(t, func(t *testing.T, p kindsPair) {
			if check(t, p); latestCall(p.provider).Temperature == nil {
				t.Error("both were dropped")
			}
		}, fake.Anthropic)
	})
}

func TestTheSameRequestGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	const arguments = `{"zone":"b","after":9007199254740993}`
	req := wireRequest{tools: clusterTools, rounds: []wireRound{{
		calls:  []fake.ToolCall{{ID: "functions.list_pods:0", Name: "list_pods", Arguments: arguments}, {ID: "call_2", Name: "list_nodes", Arguments: `{"zone":"a"}`}},
		result: "Three are ready.",
	}}}
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		p.send(req).says(t, fake.DefaultText)
		first := latestCall(p.provider)
		schema := string(first.Tools[0].Schema)
		if !strings.Contains(schema, "9007199254740993") || strings.Index(schema, "zone") > strings.Index(schema, "after") ||
			first.Messages[1].ToolCalls[0].Arguments != arguments {
			t.Errorf("key order or a number was lost: %s", first.Body)
		}
		for range 19 {
			if p.send(req).complete(t); !bytes.Equal(latestCall(p.provider).Body, first.Body) {
				t.Fatalf("the provider got\n%s\nand then\n%s", first.Body, latestCall(p.provider).Body)
			}
		}
	})
}

func TestAnUnknownFieldAndItsBetaHeaderReachOnlyClaude(t *testing.T) {
	t.Parallel()
	const field, beta = `{"z": 1,"a":12345678901234567890}`, "novel-feature-2027-01-01"
	rig := startKinds(t, kindsOptions{})
	for kind, provider := range rig.fakes {
		body := messagesWire.body(wireRequest{model: string(kind), sampling: `"novel":` + field + `,`})
		reply := rig.Post("/v1/messages?beta=true", body, "anthropic-beta: "+beta, "anthropic-version: 2023-06-01").Want(http.StatusOK)
		got, dropped := latestCall(provider), reply.Header.Get(droppedFieldsHeader)
		if kind == fake.Anthropic {
			if gjson.GetBytes(got.Body, "novel").Raw != field || got.Header.Get("Anthropic-Beta") != beta || dropped != "" {
				t.Errorf("Claude got %v and %s, and the reply reports %q", got.Header, got.Body, dropped)
			}
		} else if provider.Received("novel") || !strings.Contains(dropped, "novel") || !strings.Contains(dropped, "anthropic-beta") {
			t.Errorf("%s got %v and %s, and the reply reports %q", kind, got.Header, got.Body, dropped)
		}
	}
}

func TestAToolLoopMovesBetweenProviders(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	// Each kind follows each other kind once.
	tour := []fake.Kind{
		fake.Ollama, fake.Gemini, fake.Anthropic, fake.OpenAI, fake.Ollama, fake.Anthropic, fake.Ollama,
		fake.OpenAI, fake.Gemini, fake.OpenAI, fake.Anthropic, fake.Gemini, fake.Ollama,
	}
	for _, wire := range clientWires {
		t.Run(wire.name, func(t *testing.T) {
			wholeAndStreamed(t, func(t *testing.T, stream bool) {
				req := wireRequest{stream: stream, tools: clusterTools}
				for round, kind := range tour {
					rig.fakes[kind].Script(fake.Reply{Reasoning: []string{"Look."}, ToolCalls: []fake.ToolCall{
						{Name: "list_pods", Arguments: `{"zone":"a"}`}, {Name: "list_nodes", Arguments: `{"zone":"b"}`},
					}})
					req.model = string(kind)
					calls := wire.send(rig.In(t), req).complete(t).calls
					if results := latestCall(rig.fakes[kind]).ToolResults(); len(calls) != 2 || len(results) != 2*round {
						t.Fatalf("in round %d, %s got %d results and gave %v", round, kind, len(results), calls)
					}
					req.rounds = append(req.rounds, wireRound{calls, "Three are ready."})
				}
			})
		})
	}
}

func TestClaudeGetsItsThinkingBackThroughAnyDialect(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	check := func(t *testing.T, p kindsPair) {
		wholeAndStreamed(t, func(t *testing.T, stream bool) {
			req := wireRequest{stream: stream, tools: clusterTools}
			p.provider.Script(fake.Reply{Reasoning: []string{"Pods ", "first."}, Redacted: true, ToolCalls: []fake.ToolCall{{Name: "list_pods"}}})
			req.rounds = []wireRound{{p.send(req).complete(t).calls, "Three are ready."}}
			p.send(req).says(t, fake.DefaultText)
			if turn := latestCall(p.provider).Messages[1]; len(turn.Signatures) != 2 || turn.Reasoning != "Pods first." {
				t.Errorf("Claude's turn came back as %+v", turn)
			}
			req.system = "An edited prompt, to which the thinking is not bound."
			p.send(req).says(t, fake.DefaultText)
		})
		if rejected := p.provider.Rejections(); len(rejected) > 0 {
			t.Errorf("Claude rejected a call: %s", rejected[0].Rejected)
		}
	}
	for _, wire := range clientWires {
		if wire.name != messagesWire.name { // its clients send the blocks back themselves
			t.Run(wire.name, func(t *testing.T) { check(t, kindsPair{rig.In(t), wire, rig.fakes[fake.Anthropic]}) })
		}
	}
}

func TestUnsignedThinkingIsKeptFromClaude(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for path, turn := range map[string]string{
		chatWire.path:     `"content":"Three.","reasoning_content":"Count them."`,
		"/api/chat":       `"content":"Three.","thinking":"Count them."`,
		messagesWire.path: `"content":[{"type":"thinking","thinking":"Count them.","signature":""},{"type":"text","text":"Three."}]`,
	} {
		rig.Post(path, `{"model":"anthropic","stream":false,"max_tokens":99,"messages":[{"role":"user","content":"How many pods are there?"},
			{"role":"assistant",`+turn+`},{"role":"user","content":"List the nodes too."}]}`).Want(http.StatusOK)
		if got := latestCall(rig.fakes[fake.Anthropic]); got.Messages[1].Text != "Three." || got.Messages[1].Reasoning != "" {
			t.Errorf("%s: Claude got %s", path, got.Body)
		}
	}
	if rejected := rig.fakes[fake.Anthropic].Rejections(); len(rejected) > 0 {
		t.Errorf("Claude rejected a call: %s", rejected[0].Rejected)
	}
}

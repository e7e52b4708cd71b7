package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

var geminiTools = []fake.Tool{{Name: "get_pods", Schema: []byte(`{"type":"object"}`)}, {Name: "get_nodes", Schema: []byte(`{"type":"object"}`)}}

// geminiSignature returns the signature of the first call in a request to Gemini.
func geminiSignature(call fake.Call) string {
	return gjson.GetBytes(call.Body, "contents.1.parts.0.thoughtSignature").String()
}

// The fake sends STOP in a later chunk than the calls, as Gemini does.
func TestGeminisCallsEndTheTurnAsCalls(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for ending, wire := range map[string]clientWire{`"finish_reason":"tool_calls"`: chatWire, `"stop_reason":"tool_use"`: messagesWire} {
		answer := wire.send(rig.Client, wireRequest{model: "gemini", stream: true, tools: geminiTools}).complete(t)
		if len(answer.calls) == 0 || !strings.Contains(answer.Body, ending) {
			t.Errorf("%s: no calls, or no %s, in %s", wire.name, ending, answer.Body)
		}
	}
}

// The fake rejects any signature but its own and the placeholder.
func TestGeminiGetsItsSignatureBackThroughAnyDialect(t *testing.T) {
	t.Parallel()
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		wholeAndStreamed(t, func(t *testing.T, stream bool) {
			p.provider.Script(fake.Reply{ToolCalls: []fake.ToolCall{{Name: "get_pods", Arguments: `{"n":1}`}, {Name: "get_nodes"}}}, fake.Text("Done."))
			req := wireRequest{stream: stream, tools: geminiTools}
			req.rounds = []wireRound{{p.send(req).complete(t).calls, "all ready"}}
			p.send(req).says(t, "Done.")
			call := latestCall(p.provider)
			if got := geminiSignature(call); got == fake.SkipSignature || len(call.ToolResults()) != 2 || len(p.provider.Rejections()) > 0 {
				t.Errorf("Gemini got %s, and rejected %d calls", call.Body, len(p.provider.Rejections()))
			}
		})
	}, fake.Gemini)
}

func TestGeminiTakesCallsThatItDidNotSign(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for name, id := range map[string]string{"another provider's": "functions.get_pods:0", "signed under another key": "g1__sbxg_c3RhbGU"} {
		t.Run(name, func(t *testing.T) {
			rounds := []wireRound{{[]fake.ToolCall{{ID: id, Name: "get_pods", Arguments: "{}"}}, "all ready"}}
			chatWire.send(rig.In(t), wireRequest{model: "gemini", tools: geminiTools, rounds: rounds}).complete(t)
			if got := geminiSignature(latestCall(rig.fakes[fake.Gemini])); got != fake.SkipSignature {
				t.Errorf("the signature is %q", got)
			}
		})
	}
}

func TestGeminiGetsAStrictSchemaWithItsMeaning(t *testing.T) {
	t.Parallel()
	const kept = `"type":"object","properties":{"selector":{"$ref":"#/$defs/Selector"},"zone":{"type":["string","null"],"enum":["a",null]}},` +
		`"$defs":{"Selector":{"type":"object","additionalProperties":{"type":"string"}}},"additionalProperties":false}`
	tools := []fake.Tool{{Name: "get_pods", Schema: []byte(`{"$schema":"https://json-schema.org/draft/2020-12/schema",` + kept)}}
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		p.send(wireRequest{tools: tools}).complete(t)
		if got := string(latestCall(p.provider).Tools[0].Schema); got != "{"+kept {
			t.Errorf("Gemini got %s", got)
		}
	}, fake.Gemini)
}

func TestGeminiTakesASchemaTogetherWithTools(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","properties":{"ready":{"type":"boolean"}},"required":["ready"]}`
	rig := startKinds(t, kindsOptions{})
	format := `"response_format":{"type":"json_schema","json_schema":{"name":"state","schema":` + schema + `}},`
	req := wireRequest{model: "gemini", tools: geminiTools, sampling: format}
	req.rounds = []wireRound{{chatWire.send(rig.Client, req).complete(t).calls, "all ready"}}
	answer := chatWire.send(rig.Client, req).complete(t)
	if call := latestCall(rig.fakes[fake.Gemini]); string(call.Schema) != schema || len(call.Tools) != 2 || !gjson.Get(answer.text, "ready").IsBool() {
		t.Errorf("Gemini got %s, and the answer is %q", call.Body, answer.text)
	}
}

func TestGeminiCountsTheSystemPromptAndToolsToo(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	system := strings.Repeat("Be brief. ", 100)
	got := rig.Post("/v1/messages/count_tokens", `{"model":"gemini","system":`+suite.Quote(system)+`,"tools":[{"name":"get_pods","input_schema":{"type":"object"}}],`+
		`"messages":[{"role":"user","content":"List the pods."}]}`).Want(http.StatusOK).Get("input_tokens").Int()
	if call := latestCall(rig.fakes[fake.Gemini]); call.Op != fake.Count || call.System != system || len(call.Tools) != 1 || int(got) != call.Tokens {
		t.Errorf("the count is %d, and Gemini counted %d in %s", got, call.Tokens, call.Body)
	}
}

package ollama_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

func line(second int, message string) string {
	return fmt.Sprintf(`{"model":"m:local","created_at":"2027-01-02T09:00:%02dZ","message":{"role":"assistant",%s},"done":false}`+"\n", second, message)
}

func last(message, reason string) string {
	return `{"model":"m:local","message":{` + message + `},"done":true,"done_reason":"` + reason + `","prompt_eval_count":9,"prompt_eval_cached_count":4,"eval_count":3}` + "\n"
}

func failed(class string) providertest.Expect {
	return providertest.Expect{Finish: "error", Error: &providertest.Error{Class: class}}
}

func rejected(status int, message, class string) providertest.Case {
	body, _ := json.Marshal(map[string]string{"error": message})
	expect := failed(class)
	expect.Error.Message = message
	return providertest.Case{Name: message, Response: providertest.Response{Status: status, Body: string(body)}, Expect: expect}
}

func embedding(name, body string, expect providertest.Expect) providertest.Case {
	c := providertest.Case{Name: name, Response: providertest.Whole(body), Expect: expect}
	c.Request.Path = "/api/embed"
	return c
}

var (
	entire, streamed = providertest.Whole, providertest.Streamed
	twoCalls         = []providertest.ToolCall{{ID: "a", Name: "f", Arguments: []byte(`{"n":1}`)}, {Name: "g", Arguments: []byte(`{}`)}}
)

var cases = []providertest.Case{
	{Name: "text", Response: entire(last(`"content":"好\n","thinking":"hm"`, "stop")),
		Expect: providertest.Expect{Text: "好\n", Reasoning: "hm", Finish: "stop", Input: new(9), Cached: new(4), Output: new(3)}},
	{Name: "the cap falls in the thinking", Response: entire(last(`"content":"","thinking":"hm"`, "length")),
		Expect: providertest.Expect{Reasoning: "hm", Finish: "length", Output: new(3)}},
	{Name: "an old server gives no reason", Response: entire(last(`"content":"a"`, "")), Expect: providertest.Expect{Text: "a", Finish: "stop"}},
	{Name: "thinking turns to text",
		Response: streamed(line(1, `"content":"","thinking":"h"`) + line(2, `"content":"","thinking":"m"`) + line(3, `"content":"a"`) +
			line(4, `"content":""`) + line(5, `"content":"\u003c"`) + line(6, `"content":"b","thinking":"!"`) + strings.TrimSpace(last(`"content":"c"`, "stop"))),
		Expect: providertest.Expect{Text: "a<bc", Reasoning: "hm!", Finish: "stop", Output: new(3)}},
	{Name: "calls on separate lines, each numbered 0",
		Response: streamed(line(1, `"tool_calls":[{"id":"a","function":{"index":0,"name":"f","arguments":{"n":1}}}]`) +
			line(2, `"tool_calls":[{"function":{"index":0,"name":"g","arguments":null}}]`) + last(``, "stop")),
		Expect: providertest.Expect{ToolCalls: twoCalls, Finish: "tool_calls", FinishRaw: "stop"}},
	{Name: "cut", Response: streamed(line(1, `"content":"a"`)), Expect: providertest.Expect{Text: "a", Finish: "error", Error: failed("unavailable").Error}},
	{Name: "an error midway", Response: streamed(line(1, `"content":"a"`) + `{"error":"runner stopped"}`),
		Expect: providertest.Expect{Text: "a", Finish: "error", Error: &providertest.Error{Class: "unavailable", Message: "runner stopped"}}},
	{Name: "an overflow inside a 200", Response: streamed(`{"error":"the input length exceeds the context length"}`), Expect: failed("context_overflow")},
	{Name: "garbage", Response: streamed("<html>\n"), Expect: failed("malformed")},
	{Name: "content of the wrong type", Response: streamed(last(`"content":7`, "")),
		Expect: failed("malformed")},
	{Name: "a call with no name", Response: entire(last(`"tool_calls":[{"function":{}}]`, "stop")), Expect: failed("malformed")},
	{Name: "not done", Response: entire(line(1, `"content":""`)), Expect: failed("malformed")},
	{Name: "only loaded", Response: entire(last(`"content":""`, "load")), Expect: failed("malformed")},
	{Name: "not an object", Response: entire(`[]`), Expect: failed("malformed")},
	embedding("vectors", `{"embeddings":[[1,0.5],[0,-1]],"prompt_eval_count":2}`, providertest.Expect{Vectors: 2, Dimensions: 2, Input: new(2)}),
	embedding("more vectors than inputs", `{"embeddings":[[1]]}`, failed("malformed")),
	rejected(400, "the input length exceeds the context length", "context_overflow"),
	rejected(400, `{"error":{"code":400,"type":"exceed_context_size_error"}}`, "context_overflow"),
	rejected(400, "registry.ollama.ai/library/m:latest does not support tools", "unsupported"),
	rejected(400, `"m" does not support thinking`, "bad_request"),
	rejected(500, "this model is missing data required for image input", "unsupported"),
	rejected(501, "this model does not support embeddings", "unsupported"),
	rejected(500, `option "top_k" must be of type integer`, "bad_request"),
	rejected(500, "error parsing tool call: unexpected end", "malformed"),
	rejected(404, `model "m" not found, try pulling it first`, "model_not_found"),
	rejected(503, "server busy, please try again.  maximum pending requests exceeded", "unavailable"),
	{Name: "a proxy's page", Response: providertest.Response{Status: 502, Body: "<html>"}, Expect: failed("unavailable")},
}

func TestReplies(t *testing.T) { providertest.Check(t, codec, cases) }

func TestRecordings(t *testing.T) {
	providertest.Check(t, codec, providertest.Recordings(t, "ollama/*", "v1-*", "tags"))
}

func TestRejectedThinkingIsWorthASecondCall(t *testing.T) {
	if f := codec.Classify(400, []byte(`{"error":"\"m\" does not support thinking"}`)); !f.StaleThinking {
		t.Errorf("got %+v", f)
	}
}

func TestARelayedStreamChangesOnlyInTheLocalSuffix(t *testing.T) {
	body := line(1, `"content":"a"`) + line(2, `"content":"\"model\":\"m:local\""`) + last(`"content":""`, "stop")
	call := providertest.NewCall(codec, &llm.Request{Stream: true, Source: llm.Source{Wire: llm.WireOllama}}, "m")
	call.Name = "m:local"
	got := providertest.Play(codec, call, strings.NewReader(body))
	if want := strings.ReplaceAll(body, `"m:local",`, `"m",`); string(got.Raw) != want || got.Model != "m" {
		t.Errorf("the model %q sent\n%swant\n%s", got.Model, got.Raw, want)
	}
}

func FuzzStream(f *testing.F) { providertest.FuzzStream(f, codec, cases) }

func BenchmarkStream(b *testing.B) {
	var body strings.Builder
	for i := range 200 {
		body.WriteString(line(i%60, `"content":" word"`))
	}
	providertest.BenchmarkStream(b, codec, body.String()+last(`"content":""`, "stop"))
}

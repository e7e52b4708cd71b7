package gemini_test

import (
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

func reply(parts, reason string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `],"role":"model"},"finishReason":"` + reason + `"}],"usageMetadata":{"promptTokenCount":9,` +
		`"toolUsePromptTokenCount":1,"cachedContentTokenCount":4,"candidatesTokenCount":3,"thoughtsTokenCount":2},"modelVersion":"v","responseId":"r"}`
}

func events(data ...string) string {
	return "data: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n"
}

func failed(class string) providertest.Expect {
	return providertest.Expect{Finish: "error", Error: &providertest.Error{Class: class}}
}

func failedAfterA(class string) providertest.Expect {
	expect := failed(class)
	expect.Text = "a"
	return expect
}

func at(path string, c providertest.Case) providertest.Case {
	c.Request.Path = path
	return c
}

const (
	a          = `{"text":"a"}`
	overloaded = "{\n  \"error\": {\n    \"code\": 503,\n    \"message\": \"Overloaded.\",\n    \"status\": \"UNAVAILABLE\"\n  }\n}\n"
)

var whole, streamed = providertest.Whole, providertest.Streamed

var cases = []providertest.Case{
	{Name: "thoughts are not text, and count as output", Response: whole(reply(`{"text":"hm","thought":true},{"text":"好\n"},{"text":"","thoughtSignature":"s"}`, "STOP")),
		Expect: providertest.Expect{Text: "好\n", Reasoning: "hm", Finish: "stop", Input: new(10), Cached: new(4), Output: new(5), Thought: new(2)}},
	{Name: "STOP comes after the calls",
		Response: streamed(events(reply(called("a", "f", `,"thoughtSignature":"s"`), ""), reply(`{"functionCall":{"name":"g"}}`, ""), reply(`{"text":""}`, "STOP"))),
		Expect: providertest.Expect{Finish: "tool_calls", FinishRaw: "STOP", Signatures: 1, Output: new(5),
			ToolCalls: []providertest.ToolCall{{ID: "a", Name: "f", Arguments: []byte("{}")}, {Name: "g", Arguments: []byte("{}")}}}},
	{Name: "usage is kept through a last event without it", Response: streamed(": ping\r\n\r\n" + events(reply(a, ""), `{"candidates":[{"finishReason":"MAX_TOKENS"}]}`)),
		Expect: providertest.Expect{Text: "a", Finish: "length", Output: new(5)}},
	{Name: "a blocked answer", Response: whole(`{"candidates":[{"content":{},"finishReason":"RECITATION"}]}`), Expect: providertest.Expect{Finish: "refusal", FinishRaw: "RECITATION"}},
	{Name: "a blocked prompt", Response: streamed(events(`{"promptFeedback":{"blockReason":"OTHER"}}`)), Expect: providertest.Expect{Finish: "refusal"}},
	{Name: "nothing undoes a refusal", Response: streamed(events(reply(a, "SAFETY"), reply(``, "STOP"))), Expect: providertest.Expect{Text: "a", Finish: "refusal"}},
	{Name: "feedback with no reason is no block", Response: streamed(events(`{"promptFeedback":{}}`, reply(a, "STOP"))), Expect: providertest.Expect{Text: "a", Finish: "stop"}},
	{Name: "a failed call is billed", Response: whole(reply(``, "MALFORMED_FUNCTION_CALL")),
		Expect: providertest.Expect{Finish: "error", Error: &providertest.Error{Class: "malformed", Code: "MALFORMED_FUNCTION_CALL"}, Output: new(5)}},
	{Name: "an unknown reason is no answer", Response: whole(reply(a, "NEW")), Expect: failed("malformed")},
	{Name: "a restricted account", Response: whole(reply(``, "PUP_LIMITED_DISABLED")), Expect: failed("auth")},
	{Name: "an image is not lost in silence", Response: whole(reply(`{"inlineData":{}}`, "STOP")), Expect: failed("unsupported")},
	{Name: "no candidates", Response: whole(`{}`), Expect: failed("malformed")},
	{Name: "a call with no name", Response: streamed(events(reply(`{"functionCall":{}}`, "STOP"))), Expect: failed("malformed")},
	{Name: "cut", Response: streamed(events(reply(a, ""))), Expect: failedAfterA("unavailable")},
	{Name: "a bare error after STOP", Response: streamed(events(reply(a, "STOP")) + overloaded), Expect: failedAfterA("unavailable")},
	{Name: "a bare error with no blank line before it", Response: streamed("data: " + reply(``, "STOP") + "\n" + overloaded), Expect: failed("unavailable")},
	{Name: "a bare error that is cut", Response: streamed(events(reply(a, "STOP")) + overloaded[:20]), Expect: failedAfterA("malformed")},
	{Name: "an error as data", Response: streamed(events(reply(a, ""), `{"error":{"code":429}}`)), Expect: failedAfterA("rate_limit")},
	at(":countTokens", providertest.Case{Name: "a count", Response: whole(`{"totalTokens":7}`), Expect: providertest.Expect{Input: new(7)}}),
	at(":countTokens", providertest.Case{Name: "no count", Response: whole(`{}`), Expect: failed("malformed")}),
	at(":batchEmbedContents", providertest.Case{Name: "vectors", Response: whole(`{"embeddings":[{"values":[1,0]},{"values":[0,1]}]}`),
		Expect: providertest.Expect{Vectors: 2, Dimensions: 2}}),
}

func TestReplies(t *testing.T) { providertest.Check(t, codec, cases) }

func TestRecordings(t *testing.T) {
	providertest.Check(t, codec, providertest.Recordings(t, "gemini/*"))
}

func FuzzStream(f *testing.F) { providertest.FuzzStream(f, codec, cases) }

func BenchmarkStream(b *testing.B) {
	providertest.BenchmarkStream(b, codec, strings.Repeat(events(reply(`{"text":" word"}`, "")), 200)+events(reply(``, "STOP")))
}

package openai_test

import (
	"encoding/json"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

type expect = providertest.Expect

const (
	envelope = `"id":"c1","object":"chat.completion.chunk","created":1,"model":"m"`
	done     = "data: [DONE]\n\n"
	counts   = `{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15,"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":3},"completion_tokens_details":{"reasoning_tokens":2}}`
)

var (
	opening = delta(`"role":"assistant","content":""`)
	usage   = event(`"choices":[],"usage":` + counts)
)

func event(fields string) string { return "data: {" + envelope + "," + fields + "}\n\n" }

func delta(fields string) string {
	return event(`"choices":[{"index":0,"delta":{` + fields + `},"finish_reason":null}]`)
}

func say(text string) string { return delta(`"content":"` + text + `"`) }

func callDelta(fields string) string { return delta(`"tool_calls":[{` + fields + `}]`) }

func closing(reason string) string {
	return event(`"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]`)
}

func completion(message, reason string) string {
	return `{"id":"c1","object":"chat.completion","model":"m","choices":[{"index":0,"message":{"role":"assistant",` + message + `},"finish_reason":"` + reason + `"}],"usage":` + counts + `}`
}

func streamed(name string, want expect, events ...string) providertest.Case {
	return providertest.Case{Name: name, Response: providertest.Streamed(strings.Join(events, "")), Expect: want}
}

func whole(name string, want expect, body string) providertest.Case {
	return providertest.Case{Name: name, Response: providertest.Whole(body), Expect: want}
}

func failure(class, textSoFar string) expect {
	return expect{Text: textSoFar, Finish: "error", Error: &providertest.Error{Class: class}}
}

func calls(idNameArguments ...string) expect {
	want := expect{Finish: "tool_calls"}
	for s := idNameArguments; len(s) > 0; s = s[3:] {
		want.ToolCalls = append(want.ToolCalls, providertest.ToolCall{ID: s[0], Name: s[1], Arguments: json.RawMessage(s[2])})
	}
	return want
}

func counted(want expect) expect {
	want.Input, want.Output, want.Cached, want.CacheWrite, want.Thought = new(10), new(5), new(4), new(3), new(2)
	return want
}

var streamCases = []providertest.Case{
	streamed("text", counted(expect{Text: "a\n\"é\" 好b", Finish: "stop"}), opening, say("a"), say(`\n\"\u00e9\"`), say(" 好"), say(""), say("b"), closing("stop"), usage, done),
	streamed("CRLF, comments and no [DONE]", expect{Text: "a", Finish: "length"}, ": ping\r\n\r\n", strings.ReplaceAll(say("a")+closing("length"), "\n", "\r\n")),
	streamed("Azure's empty first chunk", expect{Text: "a", Finish: "stop"}, `data: {"id":"","choices":[],"prompt_filter_results":[]}`+"\n\n", say("a"), closing("stop"), done),
	streamed("text, finish and usage at once", counted(expect{Text: "a", Finish: "stop"}),
		event(`"error":null,"choices":[{"delta":{"content":"a"},"finish_reason":"stop"}],"usage":`+counts), done),
	streamed("llama.cpp's timings", expect{Text: "a", Finish: "stop", Input: new(7), Cached: new(4), Output: new(2)},
		say("a"), event(`"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"timings":{"prompt_n":3,"cache_n":4,"predicted_n":2}`), done),
	streamed("thinking under either name or both", expect{Reasoning: "abcd", Text: "e", Finish: "stop"}, opening, delta(`"reasoning":"a"`), delta(`"reasoning_content":"b"`),
		delta(`"reasoning":"c","reasoning_content":"c"`), delta(`"reasoning":"d","reasoning_content":"d"`), say("e"), closing("stop"), done),
	streamed("refusal", expect{Refusal: "no way", Finish: "refusal"}, opening, delta(`"refusal":"no"`), delta(`"refusal":" way"`), closing("stop"), done),
	streamed("a filter is not undone", expect{Text: "a", Finish: "refusal"}, say("a"), closing("content_filter"), closing("stop"), done),

	streamed("interleaved calls", calls("a", "f", `{"n":12}`, "b", "g", `{"m":2}`), opening,
		callDelta(`"index":0,"id":"a","type":"function","function":{"name":"f","arguments":""}`), callDelta(`"index":1,"id":"b","type":"function","function":{"name":"g","arguments":"{\"m\""}`),
		callDelta(`"index":0,"function":{"arguments":"{\"n\":"}`), callDelta(`"index":0,"function":{"arguments":"1"}`), callDelta(`"index":1,"function":{"arguments":":2}"}`),
		callDelta(`"index":0,"function":{"arguments":"2}"}`), closing("tool_calls"), done),
	streamed("every call has index 0, and the reason is stop", calls("a", "f", `{}`, "b", "f", `{"n":1}`),
		callDelta(`"index":0,"id":"a","function":{"name":"f","arguments":"{}"}`), callDelta(`"index":0,"id":"b","function":{"name":"f","arguments":"{\"n\":1}"}`), closing("stop"), done),
	streamed("no index and no id", calls("", "f", `{}`, "", "f", `{"n":1}`),
		callDelta(`"function":{"name":"f","arguments":"{}"}`), callDelta(`"function":{"name":"f","arguments":{"n":1}}`), closing("tool_calls"), done),
	streamed("an index from 1, and a repeated id and name", calls("a", "f", `{"n":1}`),
		callDelta(`"index":1,"id":"a","function":{"name":"f","arguments":"{\"n\""}`), callDelta(`"index":1,"id":"a","function":{"name":"f","arguments":":1}"}`), closing("tool_calls"), done),
	streamed("a late name", calls("a", "f", `{"n":1}`), opening,
		callDelta(`"index":0,"id":"a","function":{"arguments":"{\"n\""}`), callDelta(`"index":0,"function":{"name":"f","arguments":":1}"}`), closing("tool_calls"), done),
	streamed("no arguments", calls("a", "f", `{}`), callDelta(`"index":0,"id":"a","function":{"name":"f"}`), closing("tool_calls"), done),
	streamed("function_call", calls("", "f", `{"n":1}`), delta(`"function_call":{"name":"f","arguments":"{\"n\""}`), delta(`"function_call":{"arguments":":1}"}`), closing("function_call"), done),
	streamed("the cap cuts a call", expect{Finish: "length", ToolCalls: []providertest.ToolCall{{ID: "a", Name: "f", Partial: `{"n`}}},
		callDelta(`"index":0,"id":"a","function":{"name":"f","arguments":"{\"n"}`), closing("length"), done),

	streamed("nothing", failure("unavailable", "")),
	streamed("cut", failure("unavailable", "ab"), opening, say("a"), say("b")),
	streamed("[DONE] with no finish reason", failure("unavailable", "a"), say("a"), done),
	streamed("garbage", failure("malformed", "a"), say("a"), "data: {\"id\n\n"),
	streamed("a wrong type", failure("malformed", ""), delta(`"content":7`), closing("stop"), done),
	streamed("an error", failure("rate_limit", "a"), say("a"), `data: {"error":{"message":"slow","code":"rate_limit_exceeded"}}`+"\n\n", done),
	streamed("an error after the finish reason", failure("unavailable", "a"), say("a"), closing("stop"), "event: error\ndata: {\"message\":\"boom\"}\n\n"),
	streamed("llama.cpp's error line", failure("context_overflow", ""), `error: {"code":500,"message":"Context size has been exceeded."}`+"\n\n"),
	streamed("vLLM's abort", failure("unavailable", "a"), say("a"), closing("abort"), done),
}

func embeddings(name string, want expect, data string) providertest.Case {
	c := whole(name, want, `{"data":[`+data+`],"usage":{"prompt_tokens":3}}`)
	c.Request.Path = "/v1/embeddings"
	return c
}

var wholeCases = []providertest.Case{
	whole("text", counted(expect{Reasoning: "hm", Text: "a", Finish: "stop"}), completion(`"content":"a","reasoning_content":"hm"`, "stop")),
	whole("parts", expect{Text: "ab", Finish: "stop"}, completion(`"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]`, "eos")),
	whole("refusal", expect{Refusal: "no", Finish: "refusal"}, completion(`"content":null,"refusal":"no"`, "stop")),
	whole("length with no text", counted(expect{Finish: "length"}), completion(`"content":""`, "length")),
	whole("calls that share an id", calls("a", "f", `{}`, "", "g", `{"n":1}`),
		completion(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":""}},{"id":"a","function":{"name":"g","arguments":{"n":1}}}]`, "stop")),
	whole("broken arguments are billed", counted(failure("malformed", "")), completion(`"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{"}}]`, "tool_calls")),
	whole("thinking in the total alone", expect{Text: "a", Finish: "stop", Input: new(3), Output: new(9)},
		`{"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":3,"completion_tokens":1,"total_tokens":12}}`),
	whole("no choices", failure("malformed", ""), `{"choices":[]}`),
	whole("a web page", failure("malformed", ""), `<html>`),
	whole("an error in a 200", failure("billing", ""), `{"error":{"type":"insufficient_quota","message":"x"}}`),
	embeddings("vectors", expect{Vectors: 2, Dimensions: 2, Input: new(3)}, `{"index":1,"embedding":[1]},{"index":0,"embedding":"AACAPwAAAEA="}`),
	embeddings("a vector too many", failure("malformed", ""), `{"embedding":[1]}`),
}

package anthropic_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

var codec anthropic.Codec

// events frames each object as an event named after its type, which comes first.
func events(objects ...string) string {
	var b strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&b, "event: %s\ndata: %s\n\n", strings.Split(object, `"`)[3], object)
	}
	return b.String()
}

const (
	opening = `{"type":"message_start","message":{"id":"msg_1","model":"claude-sonnet-5-5","content":[],` +
		`"usage":{"input_tokens":10,"cache_creation_input_tokens":1000,"cache_read_input_tokens":5000,"output_tokens":1}}}`
	closing = `{"type":"message_stop"}`
)

func start(i int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, i, block)
}

var startText = start(0, `{"type":"text","text":""}`)

func startCall(i int, id, name string) string {
	return start(i, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, name))
}

func delta(i int, kind, field, text string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"%s_delta",%q:%q}  }`, i, kind, field, text)
}

func say(text string) string          { return delta(0, "text", "text", text) }
func argue(i int, text string) string { return delta(i, "input_json", "partial_json", text) }
func stop(i int) string               { return fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, i) }

func finish(reason string) string {
	return fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":42}}`, reason)
}

func streamed(objects ...string) providertest.Response {
	return providertest.Streamed(events(objects...))
}

func errorBody(kind, message string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)
}

func failing(text, class string) providertest.Expect {
	return providertest.Expect{Text: text, Finish: "error", Error: &providertest.Error{Class: class}}
}

func rejection(name string, status int, body, class string) providertest.Case {
	return providertest.Case{Name: name, Response: providertest.Response{Status: status, Body: body}, Expect: failing("", class)}
}

var thinkingThenCall = []string{
	opening, start(0, `{"type":"thinking","thinking":"","signature":""}`), delta(0, "thinking", "thinking", "Pods "),
	delta(0, "thinking", "thinking", "first."), delta(0, "signature", "signature", "c2ln"), stop(0),
	start(1, `{"type":"redacted_thinking","data":"aGlkZGVu"}`), stop(1),
	startCall(2, "toolu_1", "pods"), argue(2, ""), stop(2), finish("tool_use"), closing,
}

var cases = []providertest.Case{
	{
		Name: "whole reply with every class of token",
		Response: providertest.Whole(`{"id":"msg_1","content":[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},{"type":"text","text":"好\n"}],
			"stop_reason":"end_turn","usage":{"input_tokens":10,"cache_creation_input_tokens":1000,"cache_read_input_tokens":5000,
			"output_tokens":9,"output_tokens_details":{"thinking_tokens":4}}}`),
		Expect: providertest.Expect{
			Text: "好\n", Reasoning: "Hm.", Signatures: 1, Finish: "stop",
			Input: new(6010), Cached: new(5000), CacheWrite: new(1000), Output: new(9), Thought: new(4),
		},
	},
	{
		Name: "whole parallel calls",
		Response: providertest.Whole(`{"content":[{"type":"tool_use","id":"a","name":"pods","input":{"n":12345678901234567890}},
			{"type":"tool_use","id":"b","name":"nodes","input":{}}],"stop_reason":"tool_use"}`),
		Expect: providertest.Expect{Finish: "tool_calls", ToolCalls: []providertest.ToolCall{
			{ID: "a", Name: "pods", Arguments: json.RawMessage(`{"n":12345678901234567890}`)}, {ID: "b", Name: "nodes", Arguments: json.RawMessage(`{}`)},
		}},
	},
	{
		Name:     "whole refusal",
		Response: providertest.Whole(`{"content":[],"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"No."}}`),
		Expect:   providertest.Expect{Refusal: "No.", Finish: "refusal"},
	},
	{Name: "whole reply with no stop reason", Response: providertest.Whole(`{"content":[{"type":"text","text":"a"}]}`), Expect: failing("", "malformed")},
	{Name: "page of a proxy", Response: providertest.Whole(`<html>`), Expect: failing("", "malformed")},
	{Name: "error in a whole 200", Response: providertest.Whole(errorBody("overloaded_error", "Overloaded")), Expect: failing("", "unavailable")},
	{
		Name:     "streamed text keeps the opening counts",
		Response: streamed(opening, startText, `{"type":"ping"}`, say("He"), say(""), say("said \"好\""), stop(0), finish("end_turn"), closing),
		Expect:   providertest.Expect{Text: `Hesaid "好"`, Finish: "stop", Input: new(6010), Cached: new(5000), Output: new(42)},
	},
	{
		Name: "calls after text are numbered from zero",
		Response: streamed(opening, startText, say("Looking."), stop(0), startCall(1, "a", "pods"), argue(1, `{"ns":`), argue(1, `"x"}`), stop(1),
			startCall(2, "b", "nodes"), stop(2), finish("tool_use"), closing),
		Expect: providertest.Expect{Text: "Looking.", Finish: "tool_calls", ToolCalls: []providertest.ToolCall{
			{ID: "a", Name: "pods", Arguments: json.RawMessage(`{"ns":"x"}`)}, {ID: "b", Name: "nodes", Arguments: json.RawMessage(`{}`)},
		}},
	},
	{
		Name: "streamed thinking", Response: streamed(thinkingThenCall...),
		Expect: providertest.Expect{Reasoning: "Pods first.", Signatures: 2, Finish: "tool_calls", ToolCalls: []providertest.ToolCall{
			{ID: "toolu_1", Name: "pods", Arguments: json.RawMessage(`{}`)},
		}},
	},
	{
		Name:     "cap inside a call",
		Response: streamed(opening, startCall(0, "a", "pods"), argue(0, `{"ns":"ku`), finish("max_tokens"), closing),
		Expect:   providertest.Expect{Finish: "length", ToolCalls: []providertest.ToolCall{{ID: "a", Name: "pods", Partial: `{"ns":"ku`}}},
	},
	{
		Name: "a server's tool is no call",
		Response: streamed(opening, start(0, `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`), argue(0, `{"query":"x"}`), stop(0),
			finish("pause_turn"), closing),
		Expect: providertest.Expect{Finish: "stop", FinishRaw: "pause_turn"},
	},
	{Name: "streamed refusal", Response: streamed(opening, finish("refusal"), closing), Expect: providertest.Expect{Finish: "refusal"}},
	{Name: "cut stream", Response: streamed(opening, startText, say("a")), Expect: failing("a", "unavailable")},
	{Name: "stop with no reason", Response: streamed(opening, startText, say("a"), closing), Expect: failing("a", "unavailable")},
	{Name: "error in a stream", Response: streamed(opening, errorBody("rate_limit_error", "Slow down")), Expect: failing("", "rate_limit")},

	rejection("bad key", 401, errorBody("authentication_error", "invalid x-api-key"), "auth"),
	rejection("no such model", 404, errorBody("not_found_error", "model: claude-0"), "model_not_found"),
	rejection("no such file", 404, errorBody("not_found_error", "File not found: file_1"), "bad_request"),
	rejection("overflow", 400, errorBody("invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), "context_overflow"),
	rejection("no credit", 400, errorBody("invalid_request_error", "Your credit balance is too low"), "billing"),
	rejection("own limit", 400, errorBody("invalid_request_error", "You have reached your specified API usage limits."), "billing"),
	rejection("payment", 402, errorBody("billing_error", "Pay"), "billing"),
	rejection("spend cap", 429, `{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`, "billing"),
	rejection("overloaded", 529, errorBody("overloaded_error", "Overloaded"), "unavailable"),
	rejection("bad gateway", 502, "<html>", "unavailable"),
}

func TestReplies(t *testing.T) { providertest.Check(t, codec, cases) }

func TestRecordings(t *testing.T) {
	providertest.Check(t, codec, providertest.Recordings(t, "anthropic/*"))
}

func FuzzStream(f *testing.F) { providertest.FuzzStream(f, codec, cases) }

func TestRejectedThinkingIsMarkedStale(t *testing.T) {
	for message, want := range map[string]bool{
		"messages.1.content.0: Invalid `signature` in `thinking` block":                         true,
		"The block is bound to a different conversation.":                                       true,
		"Expected `thinking` or `redacted_thinking`, but found `text`. Start with such a block": true,
		"max_tokens: Field required":                                                            false,
	} {
		if got := codec.Classify(400, []byte(errorBody("invalid_request_error", message))); got.StaleThinking != want {
			t.Errorf("%s: StaleThinking is %t", message, got.StaleThinking)
		}
	}
}

func TestRelayNamesEventsAndShowsAllContent(t *testing.T) {
	named := events(opening, start(0, `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`), argue(0, "the query"), stop(0), finish("end_turn"), closing)
	var unnamed string
	for line := range strings.Lines(named) {
		if !strings.HasPrefix(line, "event:") {
			unnamed += line
		}
	}
	call := providertest.NewCall(codec, &llm.Request{Stream: true, Source: llm.Source{Wire: llm.WireAnthropic}}, sonnet)
	got := providertest.Play(codec, call, strings.NewReader(unnamed))
	if string(got.Raw) != named || !strings.Contains(got.Joined(llm.PieceOther), "the query") {
		t.Errorf("relayed %q, and showed the safety exit %q", got.Raw, got.Joined(llm.PieceOther))
	}
}

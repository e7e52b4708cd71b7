package ollama_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	native "github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

var codec ollama.Codec

func newCall(tb testing.TB, endpoint dialect.Endpoint, body string) *provider.Call {
	tb.Helper()
	call := providertest.NewCall(codec, openaitest.Head(tb, endpoint, body).Request, "m")
	call.Window = 8192
	return call
}

// An encoding gives a request's fields after its model, as sent and as they must arrive.
type encoding struct {
	name                string
	endpoint            dialect.Endpoint
	sent, want, dropped string
	adjust              func(*provider.Call)
}

func check(t *testing.T, path string, tests []encoding) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			call := newCall(t, tt.endpoint, `{"model":"auto",`+tt.sent+`}`)
			if tt.adjust != nil {
				tt.adjust(call)
			}
			want := providertest.Encoded{URL: path, Body: `{"model":"m",` + tt.want + `}`, Dropped: tt.dropped}
			if diff := cmp.Diff(want, providertest.Encode(t, codec, call)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

const (
	hi    = `"messages":[{"role":"user","content":"hi"}]`
	uncut = `,"truncate":false,"shift":false,"options":{"num_ctx":8192}`
	whole = `,"stream":false` + uncut
	f     = `{"type":"function","function":{"name":"f","parameters":{"type":"object","properties":{}}}}`
	g     = `{"type":"function","function":{"name":"g","parameters":{"type":"object"},"description":"Gets."}}`
)

func TestTranslatedChat(t *testing.T) {
	chat := openai.Chat{}
	check(t, "/api/chat", []encoding{
		{name: "says that it does not stream", endpoint: chat, sent: hi, want: hi + whole},
		{name: "options", endpoint: chat,
			sent: hi + `,"stream":true,"max_completion_tokens":9,"temperature":1e-8,"top_p":0.5,"top_k":3,"seed":9007199254740993,"presence_penalty":1,"frequency_penalty":-1,"stop":"END"`,
			want: hi + `,"stream":true,"truncate":false,"shift":false,"options":{"num_ctx":8192,"num_predict":9,"temperature":1e-8,"top_p":0.5,"top_k":3,"seed":9007199254740993,"frequency_penalty":-1,"presence_penalty":1,"stop":["END"]}`},
		{name: "a cooler retry with no known window", endpoint: chat, sent: hi, adjust: func(c *provider.Call) { c.Cooler, c.Window = true, 0 },
			want: hi + `,"stream":false,"truncate":false,"shift":false,"options":{"temperature":0.2}`},
		{name: "parts and images", endpoint: chat,
			sent: `"messages":[{"role":"developer","content":"s"},{"role":"user","content":[{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}},{"type":"text","text":"好"}]}]`,
			want: `"messages":[{"role":"system","content":"s"},{"role":"user","content":"a\n\n好","images":["AAAA"]}]` + whole},
		{name: "JSON mode", endpoint: chat, sent: hi + `,"response_format":{"type":"json_object"}`, want: hi + `,"format":"json"` + whole},
		{name: "a schema with tools", endpoint: chat,
			sent: hi + `,"tools":[{"type":"function","function":{"name":"f","strict":true}}],"response_format":{"type":"json_schema","json_schema":{"schema":{"z":1,"a":2}}}`,
			want: hi + `,"tools":[` + f + `],"format":{"z":1,"a":2}` + whole, dropped: "tools.strict"},
		{name: "no tool may be called", endpoint: chat, sent: hi + `,"tools":[` + f + `],"tool_choice":"none"`, want: hi + whole},
		{name: "one tool must be called", endpoint: chat,
			sent: `"messages":[{"role":"system","content":"s"},{"role":"user","content":"hi"}],"tools":[` + f + `,` + g + `],"parallel_tool_calls":false,` +
				`"tool_choice":{"type":"function","function":{"name":"g"}},"response_format":{"type":"json_object"}`,
			want:    `"messages":[{"role":"system","content":"s\n\nYou must reply by calling the tool g."},{"role":"user","content":"hi"}],"tools":[` + g + `]` + whole,
			dropped: "tool_choice parallel_tool_calls"},
		{name: "a level of thinking", endpoint: chat, sent: hi + `,"reasoning_effort":"xhigh"`, want: hi + `,"think":"max"` + whole},
		{name: "no thinking", endpoint: chat, sent: hi + `,"reasoning_effort":"none"`, want: hi + `,"think":false` + whole, adjust: func(c *provider.Call) { c.CannotThink = true }},
		{name: "a model that cannot think", endpoint: chat, sent: hi + `,"reasoning_effort":"low"`, want: hi + whole, dropped: "reasoning_effort", adjust: func(c *provider.Call) { c.CannotThink = true }},
		{name: "results find their tools when ids repeat", endpoint: chat,
			sent: `"messages":[{"role":"assistant","tool_calls":[{"id":"0__sbxg_c2ln","type":"function","function":{"name":"f","arguments":""}}]},{"role":"tool","tool_call_id":"0__sbxg_c2ln","content":"1"},` +
				`{"role":"assistant","tool_calls":[{"id":"0","type":"function","function":{"name":"g","arguments":"{\"a\":"}}]},{"role":"tool","tool_call_id":"0","content":"2"}]`,
			want: `"messages":[{"role":"assistant","content":"","tool_calls":[{"id":"0","function":{"name":"f","arguments":{}}}]},{"role":"tool","content":"1","tool_name":"f","tool_call_id":"0"},` +
				`{"role":"assistant","content":"","tool_calls":[{"id":"0","function":{"name":"g","arguments":{"unparsed_arguments":"{\"a\":"}}}]},{"role":"tool","content":"2","tool_name":"g","tool_call_id":"0"}]` + whole},
		{name: "Claude's history", endpoint: anthropic.CountTokens{}, adjust: func(c *provider.Call) { c.Request.Operation = llm.Chat },
			sent: `"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"redacted_thinking","data":"x"},{"type":"tool_use","id":"t","name":"f","input":{"n":1}}]},` +
				`{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"denied"},{"type":"text","text":"so?","cache_control":{"type":"ephemeral"}}]}]`,
			want: `"messages":[{"role":"assistant","content":"","thinking":"hm","tool_calls":[{"id":"t","function":{"name":"f","arguments":{"n":1}}}]},` +
				`{"role":"tool","content":"Error: denied","tool_name":"f","tool_call_id":"t"},{"role":"user","content":"so?"}]` + whole,
			dropped: "redacted_thinking cache_control"},
		{name: "generate is never relayed", endpoint: native.Generate{}, sent: `"prompt":"hi","stream":false`, want: hi + whole},
	})
}

func TestRelayedChat(t *testing.T) {
	chat := native.Chat{}
	check(t, "/api/chat", []encoding{
		{name: "keeps what it does not know", endpoint: chat, sent: `"z":12345678901234567890,"keep_alive":"1h",` + hi + `,"tools":[` + g + `]`,
			want: `"z":12345678901234567890,"keep_alive":"1h",` + hi + `,"tools":[` + g + `]` + uncut},
		{name: "overrules truncation and the window", endpoint: chat, sent: hi + `,"truncate":true,"shift":true,"options":{"num_ctx":64,"min_p":0.1}`,
			want: hi + `,"truncate":false,"shift":false,"options":{"num_ctx":8192,"min_p":0.1}`, dropped: "truncate shift options.num_ctx"},
		{name: "null options", endpoint: chat, sent: hi + `,"truncate":null,"shift":false,"options":null`, want: hi + uncut},
		{name: "a lower cap and a cooler retry", endpoint: chat, sent: hi + `,"options":{"num_predict":-1,"temperature":1}`,
			adjust: func(c *provider.Call) { c.MaxTokens, c.Cooler = 7, true },
			want:   hi + `,"options":{"num_predict":7,"temperature":0.2,"num_ctx":8192},"truncate":false,"shift":false`},
		{name: "thinking that was rejected", endpoint: chat, sent: hi + `,"think":true`, want: hi + uncut, dropped: "think", adjust: func(c *provider.Call) { c.DropThinking = true }},
		{name: "another provider's seals", endpoint: chat,
			sent: `"messages":[{"role":"assistant","tool_calls":[{"id":"a__sbxg_c2ln","function":{"name":"f"}}]},{"role":"tool","tool_call_id":"a__sbxg_c2ln"}]`,
			want: `"messages":[{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]},{"role":"tool","tool_call_id":"a"}]` + uncut},
		{name: "references in tools", endpoint: chat,
			sent: hi + `,"tools":[{"function":{"name":"f","parameters":{"$ref":"#/$defs/A","$defs":{"A":{"type":"object","minProperties":1}}}}}]`,
			want: hi + `,"tools":[{"function":{"name":"f","parameters":{"type":"object","minProperties":1},"description":"(minProperties: 1)"}}]` + uncut},
	})
}

func TestEmbedNeverTruncates(t *testing.T) {
	const rest = `,"truncate":false,"options":{"num_ctx":8192}`
	check(t, "/api/embed", []encoding{
		{name: "translated", endpoint: openai.Embeddings{}, sent: `"input":["a","b"],"dimensions":4`, want: `"input":["a","b"],"dimensions":4` + rest},
		{name: "relayed", endpoint: native.Embed{}, sent: `"input":"a","truncate":true`, want: `"input":"a"` + rest, dropped: "truncate"},
	})
}

func TestWhatOllamaCannotTakeIsUnsupported(t *testing.T) {
	for cause, part := range map[string]string{
		"URL":   `{"type":"image_url","image_url":{"url":"https://example.com/a.png"}}`,
		"files": `{"type":"file","file":{"file_data":"data:application/pdf;base64,AAAA"}}`,
	} {
		providertest.CheckUnsupported(t, codec, newCall(t, openai.Chat{}, `{"model":"m","messages":[{"role":"user","content":[`+part+`]}]}`), cause)
	}
	providertest.CheckUnsupported(t, codec, newCall(t, anthropic.CountTokens{}, `{"model":"m",`+hi+`}`), "count")
}

func TestKeyIsSentOnlyIfThereIsOne(t *testing.T) {
	header := http.Header{}
	if codec.Authorize(header, ""); len(header) > 0 {
		t.Errorf("with no key, the header is %v", header)
	}
	if codec.Authorize(header, "k"); header.Get("Authorization") != "Bearer k" {
		t.Errorf("with a key, the header is %v", header)
	}
}

func BenchmarkEncode(b *testing.B) {
	for name, body := range map[string]string{"small": providertest.SmallChat, "32KB": providertest.AgentChat} {
		translated := newCall(b, openai.Chat{}, body)
		providertest.BenchmarkEncode(b, codec, name+"/translated", translated)
		providertest.BenchmarkEncode(b, codec, name+"/relayed", newCall(b, native.Chat{}, providertest.Encode(b, codec, translated).Body))
	}
}

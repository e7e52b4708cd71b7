package openai_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	dialect "github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var codec openai.Codec

const hi = `"messages":[{"role":"user","content":"hi"}]`

func read(tb testing.TB, body string) *llm.Request {
	tb.Helper()
	doc, req := new(jsondoc.Doc), new(llm.Request)
	if err := doc.ParseRequest([]byte(body)); err != nil {
		tb.Fatal(err)
	}
	if (dialect.Chat{}).Read(doc.Root(), nil, req); doc.Err() != nil {
		tb.Fatal(doc.Err())
	}
	return req
}

func encode(t *testing.T, call *provider.Call) (body, dropped string) {
	t.Helper()
	var e jx.Encoder
	envelope, err := codec.Encode(&e, call)
	if err != nil {
		t.Fatal(err)
	}
	return e.String(), strings.Join(envelope.Dropped, " ")
}

// An encoding gives a request's fields after its model, as sent and as they must arrive.
type encoding struct {
	name, model, sent, want, dropped string
	adjust                           func(*provider.Call)
}

func checkEncodings(t *testing.T, relay bool, tests []encoding) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			call := providertest.NewCall(codec, read(t, `{"model":"auto",`+tt.sent+`}`), tt.model)
			if call.Relay = relay; tt.adjust != nil {
				tt.adjust(call)
			}
			if tt.want == "" {
				tt.want = tt.sent
			}
			body, dropped := encode(t, call)
			if diff := cmp.Diff(`{"model":"`+tt.model+`",`+tt.want+`}`, body); diff != "" {
				t.Errorf("body (-want +got):\n%s", diff)
			}
			if dropped != tt.dropped {
				t.Errorf("dropped %q, want %q", dropped, tt.dropped)
			}
			if again, _ := encode(t, call); again != body {
				t.Errorf("the same call gave other bytes: %s", again)
			}
		})
	}
}

func toolLoop(id string) string {
	return `"messages":[{"role":"assistant","tool_calls":[{"id":"` + id + `","function":{"name":"f"}}]},{"role":"tool","tool_call_id":"` + id + `","content":"ok"}]`
}

func TestRelayChangesOnlyWhatItMust(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"f"}}]`
	long := strings.Repeat("x", 41)
	checkEncodings(t, true, []encoding{
		{name: "unknown fields, order and big numbers", model: "qwen", sent: `"z":{"b": 1, "a":[ ]},"seed":18446744073709551615,"top_k":-1,` + hi},
		{name: "usage is always asked for", model: "qwen", sent: hi + `,"stream":true`, want: hi + `,"stream":true,"stream_options":{"include_usage":true}`},
		{name: "other stream options stay", model: "qwen", sent: hi + `,"stream":true,"stream_options":{"include_usage":false,"x":1}`,
			want: hi + `,"stream":true,"stream_options":{"include_usage":true,"x":1}`},
		{name: "the old cap for other servers", model: "qwen", sent: hi + `,"max_completion_tokens":9`, want: hi + `,"max_tokens":9`},
		{name: "the new cap for reasoning models", model: "gpt-6-luna", sent: hi + `,"max_tokens":9`, want: hi + `,"max_completion_tokens":9`},
		{name: "one cap of two", model: "gpt-4o", sent: hi + `,"max_tokens":5,"max_completion_tokens":9`, want: hi + `,"max_completion_tokens":9`},
		{name: "a budget's cap binds llama.cpp too", model: "qwen", sent: hi + `,"max_tokens":900,"n_predict":-1`, want: hi + `,"max_tokens":7`,
			dropped: "n_predict", adjust: func(c *provider.Call) { c.MaxTokens = 7 }},
		{name: "a cooler retry", model: "qwen", sent: hi + `,"temperature":1`, want: hi + `,"temperature":0.2`, adjust: func(c *provider.Call) { c.Cooler = true }},
		{name: "a retry keeps a lower temperature", model: "qwen", sent: hi + `,"temperature":1e-8`, adjust: func(c *provider.Call) { c.Cooler = true }},
		{name: "no sampling for reasoning models", model: "o3", sent: hi + `,"temperature":0.5,"top_p":1,"stop":["x"]`, want: hi, dropped: "temperature top_p stop"},
		{name: "tools bar thought", model: "gpt-6-luna", sent: hi + `,` + tools + `,"reasoning_effort":"high"`,
			want: hi + `,` + tools + `,"reasoning_effort":"none"`, dropped: "reasoning_effort"},
		{name: "empty tools", model: "gpt-4o", sent: hi + `,"tools":[],"tool_choice":"auto","parallel_tool_calls":true,"stream_options":{}`, want: hi},
		{name: "four stops", model: "gpt-4o", sent: hi + `,"stop":["a","b","c","d","e"]`, want: hi + `,"stop":["a","b","c","d"]`, dropped: "stop"},
		{name: "developer is system elsewhere", model: "qwen", sent: `"messages":[{"role":"developer","content":"x"}]`, want: `"messages":[{"role":"system","content":"x"}]`},
		{name: "a sealed id is opened", model: "qwen", sent: toolLoop(llm.SealID("call_1", llm.WireGemini, []byte("sig"))), want: toolLoop("call_1")},
		{name: "a server's own odd id stays", model: "kimi", sent: toolLoop("functions.f:0")},
		{name: "a long id is shortened", model: "gpt-4o", sent: toolLoop(long), want: toolLoop(llm.PortableID(long))},
		{name: "JSON mode needs the word", model: "gpt-4o", sent: hi + `,"response_format":{"type":"json_object"}`,
			want: `"messages":[{"role":"user","content":"hi"},{"role":"system","content":"Answer with one JSON object."}],"response_format":{"type":"json_object"}`},
	})
}

func TestTranslate(t *testing.T) {
	const (
		closed = `{"type":"object","properties":{"b":{"enum":["x",null]},"a":{"type":["string","null"]}},"required":["a","b"],"additionalProperties":false}`
		open   = `{"type":"object","properties":{"a":{"type":"string"}}}`
		image  = `{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`
		calls  = `{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"f","arguments":"{}"},"id":"a"},` +
			`{"type":"function","function":{"name":"f","arguments":"{\"n\":1}"},"id":"b"}]}`
		resultA = `{"role":"tool","tool_call_id":"a","content":"one"}`
		resultB = `{"role":"tool","tool_call_id":"b","content":"two"}`
	)
	checkEncodings(t, false, []encoding{
		{name: "settings", model: "qwen", sent: hi + `,"temperature":1e-8,"top_p":0.9,"top_k":4,"seed":7,"stop":["a"],"reasoning_effort":"high","max_tokens":9,` +
			`"stream":true,"stream_options":{"include_usage":true}`},
		{name: "thinking off on other servers", model: "qwen", sent: hi + `,"reasoning_effort":"none"`, want: hi + `,"chat_template_kwargs":{"enable_thinking":false}`},
		{name: "a reasoning model", model: "gpt-5", sent: hi + `,"temperature":0,"stop":"x","max_tokens":9,"reasoning_effort":"none"`,
			want: hi + `,"reasoning_effort":"minimal","max_completion_tokens":9`, dropped: "temperature stop"},
		{name: "a strict tool", model: "gpt-4o", sent: hi + `,"tools":[{"type":"function","function":{"name":"f","description":"d","parameters":` + closed + `,"strict":true}}],` +
			`"tool_choice":{"type":"function","function":{"name":"f"}},"parallel_tool_calls":false`},
		{name: "a schema too open to be strict", model: "gpt-4o", sent: hi + `,"response_format":{"type":"json_schema","json_schema":{"schema":` + open + `,"strict":true}}`,
			want: hi + `,"response_format":{"type":"json_schema","json_schema":{"name":"response","schema":` + open + `}}`, dropped: "response_format.strict"},
		{name: "media", model: "gpt-4o", sent: `"messages":[{"role":"user","content":[{"type":"text","text":"see"},` + image +
			`,{"type":"input_audio","input_audio":{"data":"AAAA","format":"mp3"}},{"type":"file","file":{"filename":"a.pdf","file_data":"data:application/pdf;base64,AAAA"}}]}]`},
		{name: "text parts are joined", model: "qwen", sent: `"messages":[{"role":"user","content":[{"type":"text","text":"a","cache_control":{"type":"ephemeral"}},{"type":"text","text":"b"}]}]`,
			want: `"messages":[{"role":"user","content":"a\n\nb"}]`, dropped: "cache_control"},
		{name: "a tool loop", model: "gpt-4o", sent: `"messages":[` + calls + `,` + resultA + `,` + resultB + `]`},
		{name: "results come before their images and the user's words", model: "gpt-4o",
			sent: `"messages":[` + calls + `,{"role":"tool","tool_call_id":"a","content":[{"type":"text","text":"one"},` + image + `]},{"role":"user","content":"and?"},` + resultB + `]`,
			want: `"messages":[` + calls + `,` + resultA + `,` + resultB + `,{"role":"user","content":[` + image + `,{"type":"text","text":"and?"}]}]`},
		{name: "a result that answers no call", model: "gpt-4o", sent: `"messages":[` + resultA + `]`, want: `"messages":[{"role":"user","content":"Result of the earlier tool call a:\n\none"}]`},
		{name: "a call with no result, and a note between", model: "gpt-4o", sent: `"messages":[` + calls + `,{"role":"system","content":"s"},` + resultA + `]`,
			want: `"messages":[` + calls + `,` + resultA + `,{"role":"tool","tool_call_id":"b","content":"This call has no result."},{"role":"system","content":"s"}]`},
		{name: "a failed tool", model: "gpt-4o", sent: `"messages":[` + calls + `,` + resultA + `,` + resultB + `]`,
			want:   `"messages":[` + calls + `,{"role":"tool","tool_call_id":"a","content":"Error: one"},` + resultB + `]`,
			adjust: func(c *provider.Call) { c.Request.Messages[1].Parts[0].IsError = true }},
		{name: "thinking goes back to other servers", model: "qwen", sent: `"messages":[{"role":"assistant","content":"x","reasoning_content":"hm"}]`},
		{name: "but not to OpenAI", model: "gpt-4o", sent: `"messages":[{"role":"assistant","content":"x","reasoning_content":"hm"}]`,
			want: `"messages":[{"role":"assistant","content":"x"}]`, dropped: "messages.thinking"},
	})
}

func TestEncodeRefuses(t *testing.T) {
	withPart := func(role llm.Role, part llm.Part) llm.Request {
		return llm.Request{Messages: []llm.Message{{Role: role, Parts: []llm.Part{part}}}}
	}
	remote := &llm.Media{URL: jsondoc.Quote("https://example.com/a")}
	for name, req := range map[string]llm.Request{
		"a count":              {Operation: llm.Count},
		"a file by URL":        withPart(llm.User, llm.Part{Kind: llm.PartFile, Media: remote}),
		"an assistant's image": withPart(llm.Assistant, llm.Part{Kind: llm.PartImage, Media: remote}),
		"a dotted tool name":   {Tools: []llm.Tool{{Name: "k8s.get"}}},
	} {
		_, err := codec.Encode(new(jx.Encoder), providertest.NewCall(codec, &req, "gpt-4o"))
		if f, ok := errors.AsType[*llm.Failure](err); !ok || f.Class != llm.Unsupported {
			t.Errorf("%s: got %v, want an unsupported failure", name, err)
		}
	}
}

func TestEncodeEmbed(t *testing.T) {
	req := llm.Request{Operation: llm.Embed, Dimensions: 8, Messages: []llm.Message{
		{Parts: []llm.Part{{Text: jsondoc.Quote("a")}}}, {Parts: []llm.Part{{Text: jsondoc.Quote("b")}}},
	}}
	const want = `{"model":"m","input":["a","b"],"dimensions":8}`
	if body, _ := encode(t, providertest.NewCall(codec, &req, "m")); body != want {
		t.Errorf("got %s, want %s", body, want)
	}
}

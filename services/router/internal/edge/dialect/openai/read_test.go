package openai_test

import (
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const hi = `"messages":[{"role":"user","content":"hi"}]`

var (
	text, turn = openaitest.Text, openaitest.Turn
	quote      = jsondoc.Quote[string]
	saidHi     = []llm.Message{turn(0, llm.User, text("hi"))}
)

func content(parts string) string { return `"messages":[{"role":"user","content":[` + parts + `]}]` }

func said(parts ...llm.Part) []llm.Message { return []llm.Message{turn(0, llm.User, parts...)} }

var chats = []openaitest.Reading{
	{Name: "settings", Fields: hi + `,"stream":true,"stream_options":{"include_usage":true},"max_completion_tokens":9,"max_tokens":5,"stop":"x",` +
		`"temperature":1e-8,"top_p":1,"top_k":4,"seed":18446744073709551615,"presence_penalty":-1,"reasoning_effort":"xhigh"`,
		Want: llm.Request{Messages: saidHi, Stream: true, StreamUsage: true, MaxTokens: 9, Stop: []jsondoc.Text{quote("x")}, Reasoning: llm.Reasoning{Effort: llm.EffortMax},
			Sampling: llm.Sampling{Temperature: []byte("1e-8"), TopP: []byte("1"), TopK: []byte("4"), Seed: []byte("18446744073709551615"), PresencePenalty: []byte("-1")}}},
	{Name: "fields that say nothing", Fields: hi + `,"n":1,"stop":[""],"tools":[],"tool_choice":null,"logprobs":false,"store":false,"frequency_penalty":0,"top_k":-1,"user":"","logit_bias":{ }`,
		Want: llm.Request{Messages: saidHi}},
	{Name: "unknown fields are named", Fields: `"messages":[{"role":"user","content":"hi","name":"ann","x":1}],"logprobs":true,"min_p":0`,
		Want: llm.Request{Messages: saidHi, Source: llm.Source{Unmapped: []string{"messages.x", "messages.name", "logprobs", "min_p"}}}},
	{Name: "tools and a schema", Fields: hi + `,"tool_choice":{"type":"function","function":{"name":"f"}},"parallel_tool_calls":false,` +
		`"tools":[{"type":"function","function":{"name":"f","description":"d","strict":true,"parameters":{"enum":[null]}}},{"function":{"name":"g","parameters":{}},"cache_control":{"a":1}}],` +
		`"response_format":{"type":"json_schema","json_schema":{"name":"s","strict":true,"schema":{"$ref":"#"}}}`,
		Want: llm.Request{Messages: saidHi, ToolChoice: llm.ToolChoice{Mode: llm.ToolsRequired, Name: "f", Serial: true},
			Tools:  []llm.Tool{{Name: "f", Description: quote("d"), Strict: true, Schema: []byte(`{"enum":[null]}`)}, {Name: "g", Cache: []byte(`{"a":1}`)}},
			Format: llm.Format{JSON: true, Name: "s", Strict: true, Schema: []byte(`{"$ref":"#"}`)}}},
	{Name: "a tool loop", Fields: `"messages":[{"role":"developer","content":"s","cache_control":{"a":1}},` +
		`{"role":"assistant","content":null,"refusal":null,"annotations":[],"audio":null,"function_call":{"name":"","arguments":""},"reasoning":"hm","tool_calls":[` +
		`{"id":"a","function":{"name":"f","arguments":"{\"n\":1}"}},{"id":"b","function":{"name":"f","arguments":{"n":2}}}]},` +
		`{"role":"tool","tool_call_id":"a","name":"f","content":[{"type":"text","text":"one","cache_control":{"a":1}}]},{"role":"tool","tool_call_id":"b","content":""}]`,
		Want: llm.Request{Messages: []llm.Message{
			turn(0, llm.System, llm.Part{Text: quote("s"), Cache: []byte(`{"a":1}`)}),
			turn(1, llm.Assistant, llm.Part{Kind: llm.PartThinking, Text: quote("hm")},
				llm.Part{Kind: llm.PartToolCall, ID: "a", Name: "f", Arguments: []byte(`{"n":1}`)}, llm.Part{Kind: llm.PartToolCall, ID: "b", Name: "f", Arguments: []byte(`{"n":2}`)}),
			turn(2, llm.User, llm.Part{Kind: llm.PartToolResult, ID: "a", Name: "f", Result: []llm.Part{text("one")}, Cache: []byte(`{"a":1}`)}),
			turn(3, llm.User, llm.Part{Kind: llm.PartToolResult, ID: "b"}),
		}}},
	{Name: "media", Fields: content(`{"type":"image_url","image_url":{"url":"data:image/png;base64,AA==","detail":"low"}},{"type":"image_url","image_url":"https://example.com/a"},` +
		`{"type":"input_audio","input_audio":{"data":"AA==","format":"wav"}},{"type":"file","file":{"filename":"a.pdf","file_data":"AA=="}}`),
		Want: llm.Request{Source: llm.Source{Unmapped: []string{"image.detail"}}, Messages: said(
			llm.Part{Kind: llm.PartImage, Media: &llm.Media{Type: "image/png", Data: quote("AA==")}},
			llm.Part{Kind: llm.PartImage, Media: &llm.Media{URL: quote("https://example.com/a")}},
			llm.Part{Kind: llm.PartFile, Media: &llm.Media{Type: "audio/wav", Data: quote("AA==")}},
			llm.Part{Kind: llm.PartFile, Media: &llm.Media{Type: "application/pdf", Data: quote("AA=="), Name: quote("a.pdf")}})}},
	{Name: "a stored file", Fields: content(`{"type":"file","file":{"file_id":"f1"}}`),
		Want: llm.Request{Messages: said(llm.Part{Kind: llm.PartFile, Media: new(llm.Media)}), Source: llm.Source{Untranslatable: "a file that is stored at OpenAI"}}},
	{Name: "unknown content is opaque", Fields: content(`{"type":"video_url","video_url":{"url":"u"}}`),
		Want: llm.Request{Messages: said(), Source: llm.Source{Opaque: true, Untranslatable: `content of type "video_url"`}}},
	{Name: "an image in a text part is opaque", Fields: content(`{"type":"text","text":"hi","Image_URL":"u"}`),
		Want: llm.Request{Messages: saidHi, Source: llm.Source{Opaque: true, Unmapped: []string{"messages.content.Image_URL"}}}},
	{Name: "a cache mark stays on its own part", Fields: content(`{"type":"text","text":"hi"},{"type":"text","text":"x","cache_control":{"a":1}}`),
		Want: llm.Request{Messages: said(text("hi"), llm.Part{Text: quote("x"), Cache: []byte(`{"a":1}`)})}},
	{Name: "several choices", Fields: hi + `,"n":2`, Want: llm.Request{Messages: saidHi, Choices: 2, Source: llm.Source{Untranslatable: "n above 1"}}},
	{Name: "a custom tool", Fields: hi + `,"tools":[{"type":"custom","custom":{"name":"f"}}],"tool_choice":"required"`,
		Want: llm.Request{Messages: saidHi, ToolChoice: llm.ToolChoice{Mode: llm.ToolsRequired}, Source: llm.Source{Untranslatable: `a tool of type "custom"`}}},
	{Name: "old calls are still seen by the privacy check", Fields: `"messages":[{"role":"assistant","function_call":{"name":"logs","arguments":"{}"}},{"role":"function","name":"logs","content":"x"}],"functions":[{"name":"logs"}]`,
		Want: llm.Request{Tools: []llm.Tool{{Name: "logs"}}, Source: llm.Source{Untranslatable: "the field function_call, which tool_calls has replaced"}, Messages: []llm.Message{
			turn(0, llm.Assistant, llm.Part{Kind: llm.PartToolCall, ID: "call_0", Name: "logs", Arguments: []byte("{}")}),
			turn(1, llm.User, llm.Part{Kind: llm.PartToolResult, ID: "call_0", Name: "logs", Result: []llm.Part{text("x")}}),
		}}},
}

var embeddings = []openaitest.Reading{
	{Name: "one text", Fields: `"input":"hi","dimensions":8,"encoding_format":"base64","user":"u"`,
		Want: llm.Request{Operation: llm.Embed, Messages: saidHi, Dimensions: 8, Source: llm.Source{Unmapped: []string{"user"}}}},
	{Name: "a list", Fields: `"input":["hi","x"]`, Want: llm.Request{Operation: llm.Embed, Messages: []llm.Message{saidHi[0], turn(1, llm.User, text("x"))}}},
}

func TestReadChat(t *testing.T) { openaitest.CheckReadings(t, openai.Chat{}, llm.WireOpenAI, chats) }

func TestReadEmbeddings(t *testing.T) {
	openaitest.CheckReadings(t, openai.Embeddings{}, llm.WireOpenAI, embeddings)
}

func TestTokenIDsAreOpaque(t *testing.T) {
	for input, inputs := range map[string]int{`[1,2,3]`: 1, `[[1,2],[3]]`: 2} {
		req := openaitest.Head(t, openai.Embeddings{}, `{"model":"m","input":`+input+`}`).Request
		if len(req.Messages) != inputs || !req.Source.Opaque || req.Source.Untranslatable == "" {
			t.Errorf("%s: %d inputs, from %+v", input, len(req.Messages), req.Source)
		}
	}
}

func TestBadChatsNameTheField(t *testing.T) {
	with := func(fields string) string { return `{"model":"m",` + hi + `,` + fields + `}` }
	message := func(m string) string { return `{"model":"m","messages":[` + m + `]}` }
	openaitest.CheckFaults(t, openai.Chat{}, map[string]string{
		`{` + hi + `}`:                  "model: is required",
		`{"model":"",` + hi + `}`:       "model: must not be empty",
		`{"model":"m"}`:                 "messages: is required",
		`{"model":"m","messages":"hi"}`: "messages: must be a list",

		message(``):     "messages: must hold at least one",
		message(`null`): "messages[0].role: is required",
		message(`"hi"`): "messages[0]: must be an object",
		message(`{"role":"robot","content":"x"}`):                          "messages[0].role: must be system",
		message(`{"role":"user"}`):                                         "messages[0].content: is required",
		message(`{"role":"user","content":7}`):                             "messages[0].content: must be a string or a list",
		message(`{"role":"user","content":[{}]}`):                          "messages[0].content[0].type: is required",
		message(`{"role":"user","content":[{"type":"image_url"}]}`):        "messages[0].content[0].image_url: is required",
		message(`{"role":"tool","content":"x"}`):                           "messages[0].tool_call_id: is required",
		message(`{"role":"assistant","tool_calls":[{"id":"a"}]}`):          "messages[0].tool_calls[0].function: is required",
		message(`{"role":"user","content":"x","tool_calls":[{"id":"a"}]}`): "messages[0].tool_calls: belongs in",

		with(`"stream":"yes"`):                           "stream: must be true or false",
		with(`"max_tokens":-1`):                          "max_tokens: must be at least 1",
		with(`"max_completion_tokens":1e30`):             "max_completion_tokens: must be a whole number",
		with(`"n":129`):                                  "n: must be at most 128",
		with(`"temperature":"hot"`):                      "temperature: must be a number",
		with(`"top_p":1.5`):                              "top_p: must be from 0 to 1",
		with(`"stop":[1]`):                               "stop[0]: must be a string",
		with(`"tools":[{"function":{}}]`):                "tools[0].function.name: is required",
		with(`"tool_choice":"required"`):                 "tool_choice: requires a tool",
		with(`"tool_choice":"maybe"`):                    "tool_choice: must be auto",
		with(`"reasoning_effort":"lots"`):                "reasoning_effort: must be none",
		with(`"response_format":{"type":"json_schema"}`): "response_format.json_schema: is required",
	})
}

func TestBadEmbeddingsNameTheField(t *testing.T) {
	openaitest.CheckFaults(t, openai.Embeddings{}, map[string]string{
		`{"model":"m"}`:                                     "input: is required",
		`{"model":"m","input":[]}`:                          "input: must hold from 1",
		`{"model":"m","input":["a",""]}`:                    "input[1]: must not be empty",
		`{"model":"m","input":{}}`:                          "input: must be a string",
		`{"model":"m","input":"a","encoding_format":"hex"}`: "encoding_format: must be float or base64",
	})
}

func FuzzRead(f *testing.F) { openaitest.FuzzRead(f, openai.Chat{}, chats) }

func FuzzReadEmbeddings(f *testing.F) { openaitest.FuzzRead(f, openai.Embeddings{}, embeddings) }

func BenchmarkRead(b *testing.B) {
	round := `,{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"pods","arguments":"{\"ns\":\"shop\"}"}}]},` +
		`{"role":"tool","tool_call_id":"call_1","content":"` + strings.Repeat(`checkout-7d9 1/1 Running 0 3d\n`, 100) + `"}`
	openaitest.BenchmarkRead(b, openai.Chat{}, "small", `{"model":"auto",`+hi+`,"max_tokens":100}`)
	openaitest.BenchmarkRead(b, openai.Chat{}, "32KB", `{"model":"auto","messages":[{"role":"user","content":"hi"}`+strings.Repeat(round, 10)+`]}`)
}

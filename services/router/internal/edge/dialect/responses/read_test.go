package responses_test

import (
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/responses"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var (
	endpoint   responses.Endpoint
	text, turn = openaitest.Text, openaitest.Turn
	quote      = jsondoc.Quote[string]
	saidHi     = []llm.Message{turn(0, llm.User, text("hi"))}
)

var readings = []openaitest.Reading{
	{Name: "settings", Fields: `"input":"hi","instructions":"s","stream":true,"max_output_tokens":9,"temperature":0,"store":false,"truncation":"disabled","include":[],` +
		`"previous_response_id":null,"reasoning":{"effort":"low","summary":"auto"},"text":{"format":{"type":"json_schema","name":"s","strict":true,"schema":{"$ref":"#"}}}`,
		Want: llm.Request{Messages: []llm.Message{turn(-1, llm.System, text("s")), saidHi[0]}, Stream: true, MaxTokens: 9, Sampling: llm.Sampling{Temperature: []byte("0")},
			Reasoning: llm.Reasoning{Effort: llm.EffortLow, Show: true}, Format: llm.Format{JSON: true, Name: "s", Strict: true, Schema: []byte(`{"$ref":"#"}`)}}},
	{Name: "what is dropped is named", Fields: `"input":"hi","store":true,"truncation":"auto","text":{"verbosity":"low"},"tools":[{"type":"web_search"}]`,
		Want: llm.Request{Messages: saidHi, Source: llm.Source{Unmapped: []string{"store", "truncation", "text.verbosity", "tools.web_search"}}}},
	{Name: "tools", Fields: `"input":"hi","tool_choice":{"type":"function","name":"f"},"parallel_tool_calls":false,"tools":[{"type":"function","name":"f","strict":true,"parameters":{"type":"object"}}]`,
		Want: llm.Request{Messages: saidHi, Tools: []llm.Tool{{Name: "f", Strict: true, Schema: []byte(`{"type":"object"}`)}},
			ToolChoice: llm.ToolChoice{Mode: llm.ToolsRequired, Name: "f", Serial: true}}},
	{Name: "a turn's items become one message", Fields: `"input":[{"role":"user","content":"hi"},{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"e"},` +
		`{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"a","annotations":[]}]},` +
		`{"type":"function_call","id":"fc_1","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":[{"type":"input_image","image_url":"https://example.com/a"}]},` +
		`{"type":"reasoning","summary":[]}]`,
		Want: llm.Request{Source: llm.Source{Unmapped: []string{"input.encrypted_content"}}, Messages: []llm.Message{
			saidHi[0],
			turn(1, llm.Assistant, llm.Part{Kind: llm.PartThinking, Text: quote("hm")}, text("a"), llm.Part{Kind: llm.PartToolCall, ID: "a", Name: "f", Arguments: []byte("{}")}),
			turn(4, llm.User, llm.Part{Kind: llm.PartToolResult, ID: "a", Result: []llm.Part{{Kind: llm.PartImage, Media: &llm.Media{URL: quote("https://example.com/a")}}}}),
		}}},
	{Name: "a file", Fields: `"input":[{"role":"user","content":[{"type":"input_file","filename":"a","file_data":"data:application/pdf;base64,AA=="}]}]`,
		Want: llm.Request{Messages: []llm.Message{turn(0, llm.User, llm.Part{Kind: llm.PartFile, Media: &llm.Media{Type: "application/pdf", Data: quote("AA=="), Name: quote("a")}})}}},
	{Name: "a hosted tool", Fields: `"input":"hi","tools":[{"type":"file_search"}]`,
		Want: llm.Request{Messages: saidHi, Source: llm.Source{Untranslatable: `a tool of type "file_search"`}}},
	{Name: "an unknown item is opaque", Fields: `"input":[{"role":"user","content":"hi"},{"type":"computer_call_output"}]`,
		Want: llm.Request{Messages: saidHi, Source: llm.Source{Opaque: true, Untranslatable: `an input item of type "computer_call_output"`}}},
}

func TestRead(t *testing.T) { openaitest.CheckReadings(t, endpoint, llm.WireResponses, readings) }

func TestBadRequestsNameTheField(t *testing.T) {
	with := func(fields string) string { return `{"model":"m","input":"hi",` + fields + `}` }
	input := func(value string) string { return `{"model":"m","input":` + value + `}` }
	openaitest.CheckFaults(t, endpoint, map[string]string{
		with(`"previous_response_id":"resp_1"`): "previous_response_id: is not supported",
		with(`"conversation":{"id":"c"}`):       "conversation: is not supported",
		with(`"background":true`):               "background: is not supported",
		with(`"max_output_tokens":0`):           "max_output_tokens: must be at least 1",
		with(`"stream":""`):                     "stream: must be true or false",
		with(`"tools":[{"type":"function"}]`):   "tools[0].name: is required",

		input(`null`):                              "input: is required",
		input(`[]`):                                "input: must hold at least one",
		input(`7`):                                 "input: must be a string or a list",
		input(`[{"id":"msg_1"}]`):                  "input[0]: is not supported",
		input(`[{"role":"tool","content":"x"}]`):   "input[0].role: must be system",
		input(`[{"role":"user","content":{}}]`):    "input[0].content: must be a string or a list",
		input(`[{"type":"function_call_output"}]`): "input[0].call_id: is required",
	})
}

func FuzzRead(f *testing.F) { openaitest.FuzzRead(f, endpoint, readings) }

func BenchmarkRead(b *testing.B) {
	round := `,{"type":"function_call","call_id":"call_1","name":"pods","arguments":"{\"ns\":\"shop\"}"},` +
		`{"type":"function_call_output","call_id":"call_1","output":"` + strings.Repeat(`checkout-7d9 1/1 Running 0 3d\n`, 100) + `"}`
	openaitest.BenchmarkRead(b, endpoint, "small", `{"model":"auto","input":"hi"}`)
	openaitest.BenchmarkRead(b, endpoint, "32KB", `{"model":"auto","input":[{"role":"user","content":"hi"}`+strings.Repeat(round, 10)+`]}`)
}

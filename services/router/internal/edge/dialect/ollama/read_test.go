package ollama_test

import (
	"encoding/json"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/gemini"
	codec "github.com/signalbox-router/signalbox/services/router/internal/core/provider/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var (
	text, turn = openaitest.Text, openaitest.Turn
	greeting   = []llm.Message{turn(0, llm.User, text("hi"))}
)

const (
	hi   = `"messages":[{"role":"user","content":"hi"}]`
	jpeg = "/9j/4AAQ"
)

func image(kind, data string) llm.Part {
	return llm.Part{Kind: llm.PartImage, Media: &llm.Media{Type: kind, Data: jsondoc.Quote(data)}}
}

func call(id, name string) llm.Part { return llm.Part{Kind: llm.PartToolCall, ID: id, Name: name} }

func result(index int, id, name string) llm.Message {
	return turn(index, llm.User, llm.Part{Kind: llm.PartToolResult, ID: id, Name: name})
}

var chats = []openaitest.Reading{
	{Name: "streams by default", Fields: hi + `,"stream":null,"format":"","options":null,"tools":[],"think":null`, Want: llm.Request{Stream: true, Messages: greeting}},
	{Name: "a load", Fields: `"stream":false`},
	{Name: "options", Fields: hi + `,"stream":false,"format":"json","think":"high","keep_alive":0,"truncate":true,"shift":false,` +
		`"options":{"num_predict":9,"temperature":1e-8,"top_k":3,"seed":7,"stop":["a",""],"num_ctx":64}`,
		Want: llm.Request{Messages: greeting, MaxTokens: 9, Format: llm.Format{JSON: true}, Reasoning: llm.Reasoning{Effort: llm.EffortHigh, Show: true},
			Sampling: llm.Sampling{Temperature: []byte("1e-8"), TopK: []byte("3"), Seed: []byte("7")}, Stop: []jsondoc.Text{jsondoc.Quote("a")},
			Source: llm.Source{Unmapped: []string{"keep_alive", "truncate", "options.num_ctx"}}}},
	{Name: "values that mean none", Fields: hi + `,"think":false,"options":{"num_predict":-1,"seed":-1,"top_k":0}`,
		Want: llm.Request{Stream: true, Messages: greeting, Reasoning: llm.Reasoning{Effort: llm.EffortNone}}},
	{Name: "a Go client's tool with no arguments", Fields: hi + `,"think":true,"format":{"z":1},"tools":[{"function":{"name":"f","parameters":{"type":"","properties":null,"required":null}}}]`,
		Want: llm.Request{Stream: true, Messages: greeting, Reasoning: llm.Reasoning{Show: true}, Format: llm.Format{JSON: true, Schema: []byte(`{"z":1}`)},
			Tools: []llm.Tool{{Name: "f", Schema: []byte(`{"type":"object","properties":{}}`)}}}},
	{Name: "images and thinking", Fields: `"messages":[{"role":"System","content":"s"},{"role":"user","images":["\/9j\/\n4AAQ","AAAA"]},{"role":"assistant","content":"a","thinking":"hm","x":1}]`,
		Want: llm.Request{Stream: true, Source: llm.Source{Unmapped: []string{"messages.x"}}, Messages: []llm.Message{turn(0, llm.System, text("s")),
			turn(1, llm.User, image("image/jpeg", jpeg), image("image/png", "AAAA")),
			turn(2, llm.Assistant, llm.Part{Kind: llm.PartThinking, Text: jsondoc.Quote("hm")}, text("a"))}}},
	{Name: "results go by id, then name, then order",
		Fields: `"messages":[{"role":"assistant","tool_calls":[{"function":{"name":"f"}},{"function":{"name":"g"}},{"id":"x","function":{"name":"g"}}]},` +
			`{"role":"tool","tool_call_id":"x"},{"role":"tool","tool_name":"g","tool_call_id":"lost"},{"role":"tool"},{"role":"tool"}]`,
		Want: llm.Request{Stream: true, Messages: []llm.Message{turn(0, llm.Assistant, call("call_0_0", "f"), call("call_0_1", "g"), call("x", "g")),
			result(1, "x", ""), result(2, "call_0_1", "g"), result(3, "call_0_0", ""), result(4, "call_4_0", "")}}},
}

var generations = []openaitest.Reading{
	{Name: "as the Go client sends it", Fields: `"prompt":"hi","suffix":"","system":"","template":"","raw":false,"context":[],"options":null`, Want: llm.Request{Stream: true, Messages: greeting}},
	{Name: "a system prompt and an image", Fields: `"images":["` + jpeg + `"],"prompt":"hi","system":"s","stream":false,"options":{"num_predict":9}`,
		Want: llm.Request{MaxTokens: 9, Messages: []llm.Message{turn(-1, llm.System, text("s")), turn(0, llm.User, text("hi"), image("image/jpeg", jpeg))}}},
	{Name: "a load", Fields: `"prompt":"","system":"s"`, Want: llm.Request{Stream: true}},
}

var embeddings = []openaitest.Reading{
	{Name: "one", Fields: `"input":"hi","truncate":false`, Want: llm.Request{Operation: llm.Embed, Messages: greeting}},
	{Name: "several", Fields: `"input":["hi","b"],"dimensions":4,"truncate":true,"options":{"num_ctx":64}`,
		Want: llm.Request{Operation: llm.Embed, Dimensions: 4, Messages: []llm.Message{greeting[0], turn(1, llm.User, text("b"))},
			Source: llm.Source{Unmapped: []string{"truncate", "options.num_ctx"}}}},
}

func TestRead(t *testing.T) {
	openaitest.CheckReadings(t, ollama.Chat{}, llm.WireOllama, chats)
	openaitest.CheckReadings(t, ollama.Generate{}, llm.WireOllamaGenerate, generations)
	openaitest.CheckReadings(t, ollama.Embed{}, llm.WireOllama, embeddings)
}

func TestFaultsNameTheField(t *testing.T) {
	for endpoint, faults := range map[dialect.Endpoint]map[string]string{
		ollama.Chat{}: {
			`"messages":{}`:                             "messages: must be a list",
			`"messages":[null]`:                         "messages[0]: must be an object",
			`"messages":[{}]`:                           "messages[0].role: is required",
			`"messages":[{"role":"x"}]`:                 "messages[0].role: must be system",
			`"messages":[{"role":"user","content":[]}]`: "messages[0].content: must be a string",
			`"messages":[{"role":"user","images":["data:image/png;base64,AAAA"]}]`:                      "messages[0].images[0]: must be base64",
			`"messages":[{"role":"user","Images":["AAAA"]}]`:                                            "messages[0].Images: must be written in lower case",
			`"messages":[{"role":"user","tool_calls":[{}]}]`:                                            "messages[0].tool_calls: belongs",
			`"messages":[{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":""}}]}]`: "messages[0].tool_calls[0].function.arguments: must be an object",
			`"Truncate":true`:         "Truncate: must be written in lower case",
			`"stream":"no"`:           "stream: must be true or false",
			`"format":"xml"`:          "format: must be",
			`"think":"hard"`:          "think: must be",
			`"tools":[{}]`:            "tools[0].function: is required",
			`"options":{"stop":"a"}`:  "options.stop: must be a list",
			`"options":{"top_p":"1"}`: "options.top_p: must be a number",
		},
		ollama.Generate{}: {`"prompt":7`: "prompt: must be a string", `"context":[1]`: "context: holds", `"raw":true`: "raw: depends", `"suffix":"x"`: "suffix: depends"},
		ollama.Embed{}: {`"x":1`: "input: is required", `"input":[]`: "input: must not be empty", `"input":[null]`: "input[0]: must be a string",
			`"input":[1]`: "input[0]: must be a string", `"input":"a","dimensions":-1`: "dimensions: must not"},
	} {
		bodies := map[string]string{`{}`: "model: is required"}
		for fields, want := range faults {
			bodies[`{"model":"auto",`+fields+`}`] = want
		}
		openaitest.CheckFaults(t, endpoint, bodies)
	}
}

func TestShowName(t *testing.T) {
	for body, want := range map[string]string{
		`{"model":"a","name":"b"}`: "a", `{"model":"","name":"b"}`: "b", `{"name":"auto:latest"}`: "auto", `{"model":"a:latest"}`: "a:latest", `{}`: "",
	} {
		var doc jsondoc.Doc
		if err := doc.ParseRequest([]byte(body)); err != nil {
			t.Fatal(err)
		}
		if got := ollama.ShowName(doc.Root()); got != want || (doc.Err() != nil) != (want == "") {
			t.Errorf("%s: got %q and the error %v, want %q", body, got, doc.Err(), want)
		}
	}
}

// FuzzRead makes sure that whatever is accepted can be sent on as valid JSON, and that
// Ollama, which reads names in any case, is told not to cut it.
func FuzzRead(f *testing.F) {
	endpoints := []dialect.Endpoint{ollama.Chat{}, ollama.Generate{}, ollama.Embed{}}
	for i, readings := range [][]openaitest.Reading{chats, generations, embeddings} {
		for _, r := range readings {
			f.Add(uint8(i), r.Body())
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		req, err := openaitest.Read(endpoints[int(which)%len(endpoints)], body)
		if err != nil {
			return
		}
		for _, c := range []provider.Codec{codec.Codec{}, gemini.Codec{}} {
			var e jx.Encoder
			call := providertest.NewCall(c, req, "m")
			call.Window = 8192
			if _, err := c.Encode(&e, call); err != nil {
				continue
			}
			var sent struct {
				Truncate *bool
				Options  map[string]json.RawMessage
			}
			err := json.Unmarshal(e.Bytes(), &sent)
			if err != nil || c.Wire() == llm.WireOllama && (sent.Truncate == nil || *sent.Truncate || string(sent.Options["num_ctx"]) != "8192") {
				t.Fatalf("%T sent %s (%v)", c, e.Bytes(), err)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	openaitest.BenchmarkRead(b, ollama.Chat{}, "small", providertest.SmallChat)
	agent := providertest.NewCall(codec.Codec{}, openaitest.Head(b, openai.Chat{}, providertest.AgentChat).Request, "m")
	openaitest.BenchmarkRead(b, ollama.Chat{}, "32KB", providertest.Encode(b, codec.Codec{}, agent).Body)
}

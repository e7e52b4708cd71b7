package anthropic_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	sonnet  = "claude-sonnet-5-5"
	classic = "claude-haiku-4-5-20251001"
)

func text(s string) llm.Part { return llm.Part{Text: jsondoc.Quote(s)} }

func call(id string) llm.Part { return llm.Part{Kind: llm.PartToolCall, ID: id, Name: "pods"} }

func result(id, s string) llm.Part {
	return llm.Part{Kind: llm.PartToolResult, ID: id, Result: []llm.Part{text(s)}}
}

func user(parts ...llm.Part) llm.Message { return llm.Message{Parts: parts} }

func assistant(parts ...llm.Part) llm.Message { return llm.Message{Role: llm.Assistant, Parts: parts} }

func system(s string) llm.Message { return llm.Message{Role: llm.System, Parts: []llm.Part{text(s)}} }

func encode(t testing.TB, call *provider.Call) (body, dropped string) {
	t.Helper()
	var e jx.Encoder
	envelope, err := codec.Encode(&e, call)
	if err != nil || !jx.Valid(e.Bytes()) {
		t.Fatalf("Encode wrote %s, %v", e.Bytes(), err)
	}
	return e.String(), strings.Join(envelope.Dropped, " ")
}

var pods = []llm.Tool{{Name: "pods"}}

func TestSettingsFitTheModel(t *testing.T) {
	sampling := llm.Sampling{Temperature: []byte("1e-8"), TopP: []byte("0.9"), Seed: []byte("7"), PresencePenalty: []byte("0")}
	forced := llm.ToolChoice{Mode: llm.ToolsRequired, Name: "pods", Serial: true}
	const tools = `"tools":[{"name":"pods","input_schema":{"type":"object","properties":{}}}],`
	for _, tt := range []struct {
		name, model   string
		req           llm.Request
		want, dropped string
	}{
		{"a cap is always sent", sonnet, llm.Request{}, `"max_tokens":32000`, ""},
		{"no sampling", sonnet, llm.Request{MaxTokens: 5, Stream: true, Sampling: sampling}, `"max_tokens":5,"stream":true`, "temperature top_p seed"},
		{"one of temperature and top_p", classic, llm.Request{Sampling: sampling}, `"max_tokens":32000,"temperature":1e-8`, "top_p seed"},
		{"a temperature past the range", classic, llm.Request{Sampling: llm.Sampling{Temperature: []byte("1.5")}}, `"max_tokens":32000,"temperature":1`, "temperature"},
		{"a blank stop", sonnet, llm.Request{Stop: []jsondoc.Text{jsondoc.Quote("\n"), jsondoc.Quote("END")}}, `"max_tokens":32000,"stop_sequences":["END"]`, "stop"},
		{"a count", sonnet, llm.Request{Operation: llm.Count, MaxTokens: 5, Tools: pods}, strings.TrimSuffix(tools, ","), ""},
		{
			"a forced tool", classic, llm.Request{Tools: pods, ToolChoice: forced},
			tools + `"tool_choice":{"type":"tool","name":"pods","disable_parallel_tool_use":true},"max_tokens":32000`, "",
		},
		{
			"a forced tool in words", sonnet, llm.Request{Tools: pods, ToolChoice: forced},
			tools + `"tool_choice":{"type":"auto","disable_parallel_tool_use":true},"max_tokens":32000,` +
				`"system":[{"type":"text","text":"You must reply by calling the tool pods."}]`, "tool_choice",
		},
		{
			"an effort", sonnet, llm.Request{Reasoning: llm.Reasoning{Effort: llm.EffortHigh, Show: true}},
			`"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"high"},"max_tokens":32000`, "",
		},
		{
			"the least thinking", sonnet, llm.Request{Reasoning: llm.Reasoning{Effort: llm.EffortNone}},
			`"thinking":{"type":"between_tools"},"output_config":{"effort":"low"},"max_tokens":32000`, "",
		},
		{
			"a budget under the cap", classic, llm.Request{MaxTokens: 4000, Reasoning: llm.Reasoning{Effort: llm.EffortHigh}},
			`"thinking":{"type":"enabled","budget_tokens":3000},"max_tokens":4000`, "",
		},
		{"no room for a budget", classic, llm.Request{MaxTokens: 100, Reasoning: llm.Reasoning{Effort: llm.EffortLow}}, `"max_tokens":100`, "reasoning_effort"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.req.Messages = []llm.Message{user(text("hi"))}
			want := `{"model":"` + tt.model + `",` + tt.want + `,"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]}]}`
			if got, dropped := encode(t, providertest.NewCall(codec, &tt.req, tt.model)); got != want || dropped != tt.dropped {
				t.Errorf("got  %s, dropping %q\nwant %s, dropping %q", got, dropped, want, tt.dropped)
			}
		})
	}
}

// outline describes a body's conversation, one short word to a block.
func outline(t *testing.T, body string) string {
	t.Helper()
	var doc jsondoc.Doc
	if err := doc.Parse([]byte(body)); err != nil {
		t.Fatal(err)
	}
	var turns []string
	describe := func(role string, content jsondoc.Value) {
		if content.Kind() == jsondoc.String {
			turns = append(turns, role+" "+content.Str())
			return
		}
		for _, b := range content.Items() {
			role += " " + b.Get("text").Str() + b.Get("signature").Str() + b.Get("data").Str() + b.Get("source").Get("media_type").Str()
			if id := b.Get("id").Str(); id != "" {
				role += "call:" + id
			} else if id := b.Get("tool_use_id").Str(); id != "" {
				role += "result:" + id
			}
		}
		turns = append(turns, role)
	}
	if prompt := doc.Root().Get("system"); prompt.Present() {
		describe("prompt", prompt)
	}
	for _, m := range doc.Root().Get("messages").Items() {
		describe(m.Get("role").Str(), m.Get("content"))
	}
	return strings.Join(turns, " | ")
}

func TestHistoryIsReshaped(t *testing.T) {
	unsigned := llm.Part{Kind: llm.PartThinking, Text: jsondoc.Quote("hm")}
	odd := llm.PortableID("functions.pods:0")
	for _, tt := range []struct {
		name, model   string
		messages      []llm.Message
		want, dropped string
	}{
		{"system messages gather", sonnet, []llm.Message{system("a"), user(text("q")), system("b"), user(text("r"))}, "prompt a b | user q r", ""},
		{"the user speaks first", sonnet, []llm.Message{assistant(text("a")), user(text(" \n"))}, "user (no message) | assistant a | user (no message)", ""},
		{"unsigned thinking goes", sonnet, []llm.Message{user(text("q")), assistant(unsigned), user(text("r"))}, "user q r", "reasoning_content"},
		{"a prefill is trimmed", classic, []llm.Message{user(text("q")), assistant(text("{ "))}, "user q | assistant {", ""},
		{
			"a prefill becomes a request", sonnet, []llm.Message{user(text("q")), assistant(text("{"))},
			"user q | assistant { | user Continue your last message from exactly where it stops, without repeating any of it.", "prefill",
		},
		{
			"results come first, and none is missing", sonnet,
			[]llm.Message{user(text("q")), assistant(call("a"), call("b")), user(text("r")), user(result("b", "ok"))},
			"user q | assistant call:a call:b | user result:a result:b r", "",
		},
		{
			"ids are made acceptable and distinct", sonnet,
			[]llm.Message{
				user(text("q")), assistant(call("functions.pods:0")), user(result("functions.pods:0", "1")),
				assistant(call("functions.pods:0")), user(result("functions.pods:0", "2")),
			},
			strings.ReplaceAll("user q | assistant call:@ | user result:@ | assistant call:@_2 | user result:@_2", "@", odd), "",
		},
		{"a result with no call is text", sonnet, []llm.Message{user(result("x", "ok"))}, "user Result of the earlier tool call x: ok", ""},
		{
			"an image's own type wins", sonnet,
			[]llm.Message{user(llm.Part{Kind: llm.PartImage, Media: &llm.Media{Type: "image/jpeg", Data: jsondoc.Quote("iVBORw0KGgo=")}})}, "user image/png", "",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			body, dropped := encode(t, providertest.NewCall(codec, &llm.Request{Messages: tt.messages}, tt.model))
			if got := outline(t, body); got != tt.want || dropped != tt.dropped {
				t.Errorf("got  %s, dropping %q\nwant %s, dropping %q", got, dropped, tt.want, tt.dropped)
			}
		})
	}
}

func TestWhatClaudeCannotTakeIsRefused(t *testing.T) {
	file := func(m llm.Media) []llm.Message { return []llm.Message{user(llm.Part{Kind: llm.PartFile, Media: &m})} }
	for name, req := range map[string]llm.Request{
		"embeddings":      {Operation: llm.Embed},
		"several answers": {Choices: 2},
		"audio":           {Messages: file(llm.Media{Type: "audio/wav", Data: jsondoc.Quote("AAAA")})},
		"a bucket's file": {Messages: file(llm.Media{URL: jsondoc.Quote("gs://bucket/a.pdf")})},
	} {
		_, err := codec.Encode(new(jx.Encoder), providertest.NewCall(codec, &req, sonnet))
		if f, ok := errors.AsType[*llm.Failure](err); !ok || f.Class != llm.Unsupported {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheLastFourCacheMarksAreKept(t *testing.T) {
	var parts []llm.Part
	for _, s := range strings.Split("abcdef", "") {
		parts = append(parts, llm.Part{Text: jsondoc.Quote(s), Cache: []byte(`{"type":"ephemeral"}`)})
	}
	body, dropped := encode(t, providertest.NewCall(codec, &llm.Request{Messages: []llm.Message{user(parts...)}}, sonnet))
	if strings.Count(body, "cache_control") != 4 || !strings.Contains(body, `"b"},`) || dropped != "cache_control" {
		t.Errorf("got %s, dropping %q", body, dropped)
	}
}

func TestThinkingTravelsInTheCallsID(t *testing.T) {
	first := &llm.Request{Stream: true, Tools: pods, Messages: []llm.Message{user(text("q"))}}
	answer := providertest.Play(codec, providertest.NewCall(codec, first, sonnet), strings.NewReader(events(thinkingThenCall...)))
	calls, err := answer.Calls()
	if err != nil || len(calls) != 1 {
		t.Fatalf("calls are %v, %v", calls, err)
	}
	for _, tt := range []struct {
		name, question string
		drop           bool
		want           string
	}{
		{"the same history", "q", false, "user q | assistant c2ln aGlkZGVu call:toolu_1 | user result:toolu_1"},
		{"an edited history", "r", false, "user r | assistant call:toolu_1 | user result:toolu_1"},
		{"after Claude rejected it", "q", true, "user q | assistant call:toolu_1 | user result:toolu_1"},
	} {
		next := providertest.NewCall(codec, &llm.Request{Tools: pods, Messages: []llm.Message{
			user(text(tt.question)), assistant(call(calls[0].ID)), user(result(calls[0].ID, "ok")),
		}}, sonnet)
		next.DropThinking = tt.drop
		body, _ := encode(t, next)
		if got := outline(t, body); got != tt.want || strings.Contains(got, "c2ln") != strings.Contains(body, `"Pods first."`) {
			t.Errorf("%s: got %s\nwant %s", tt.name, body, tt.want)
		}
	}
}

func TestAToolNameThatClaudeRejectsComesBackAsItWas(t *testing.T) {
	req := &llm.Request{Tools: []llm.Tool{{Name: "k8s.pods:list"}}, Messages: []llm.Message{user(text("q"))}}
	body, _ := encode(t, providertest.NewCall(codec, req, sonnet))
	_, sent, _ := strings.Cut(body, `"name":"`)
	sent, _, _ = strings.Cut(sent, `"`)
	answer := providertest.Decode(codec, providertest.NewCall(codec, req, sonnet),
		`{"content":[{"type":"tool_use","id":"a","name":"`+sent+`","input":{}}],"stop_reason":"tool_use"}`)
	if strings.ContainsAny(sent, ".:") || answer.Err != nil || answer.Pieces[0].Name != "k8s.pods:list" {
		t.Errorf("sent %q, and read %+v", sent, answer)
	}
}

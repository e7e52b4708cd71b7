package fake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/signalbox-router/signalbox/tests/fake"
)

func start(t *testing.T, kind fake.Kind, opts fake.Options) *fake.Provider {
	t.Helper()
	if kind != fake.Ollama { // whose client sends no key
		opts.Key = key
	}
	return fake.New(t, kind, opts)
}

// everyWay runs test against each kind, whole and streamed.
func everyWay(t *testing.T, test func(t *testing.T, p *fake.Provider, a ask)) {
	for _, kind := range fake.Kinds {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", kind, stream), func(t *testing.T) {
				test(t, start(t, kind, fake.Options{}), ask{stream: stream})
			})
		}
	}
}

func (a ask) must(t *testing.T, p *fake.Provider) outcome {
	t.Helper()
	out, err := a.send(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var (
	stopWord   = map[fake.Kind]string{fake.OpenAI: "stop", fake.Ollama: "stop", fake.Anthropic: "end_turn", fake.Gemini: "STOP"}
	lengthWord = map[fake.Kind]string{fake.OpenAI: "length", fake.Ollama: "length", fake.Anthropic: "max_tokens", fake.Gemini: "MAX_TOKENS"}
	refuseWord = map[fake.Kind]string{fake.OpenAI: "refusal", fake.Ollama: "stop", fake.Anthropic: "refusal", fake.Gemini: "SAFETY"}
)

func TestAnswersTextAndRecordsTheCall(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		got := a.must(t, p)
		call := p.Calls()[0]
		want := outcome{Text: fake.DefaultText, Finish: stopWord[p.Kind], Input: call.Tokens, Output: call.Usage.Output}
		if diff := cmp.Diff(want, got); diff != "" || got.Input == 0 || got.Output == 0 {
			t.Errorf("got %+v\n%s", got, diff)
		}
		if call.LastUserText() != question || call.Stream != a.stream || call.MaxTokens != 1000 || call.Status != 200 || !call.Done {
			t.Errorf("call = %+v", call)
		}
	})
}

func TestCompletesAParallelToolLoop(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		a.tools = true
		got := a.must(t, p)
		if want := []string{`pods{"ns":"example"}`, `events{"ns":"example"}`}; !slices.Equal(got.Calls, want) || got.Text != fake.DefaultText {
			t.Errorf("got %+v", got)
		}
		second := p.Calls()[1]
		results, calls := second.ToolResults(), second.Messages[1].ToolCalls
		if len(second.Messages) != 4 || results[1].Text != result || results[1].CallID != calls[1].ID || calls[0].ID == calls[1].ID {
			t.Errorf("messages = %+v", second.Messages)
		}
		if signs := p.Kind == fake.Gemini || p.Kind == fake.Anthropic; signs != (len(second.Messages[1].Signatures) == 1) {
			t.Errorf("signatures = %q", second.Messages[1].Signatures)
		}
	})
}

func TestAnswersASchemaInJSON(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		a.schema = true
		if got := a.must(t, p).Text; got != `{"ns":"example"}` {
			t.Errorf("text = %s", got)
		}
	})
}

func TestExamplesFitTheirSchema(t *testing.T) {
	p := start(t, fake.Ollama, fake.Options{})
	for schema, want := range map[string]string{
		`{"properties":{"a":{"enum":[null,"x"]},"b":{"type":["null","integer"],"minimum":5},"c":{"const":[2]}}}`:   `{"a":null,"b":5,"c":[2]}`,
		`{"type":"array","minItems":2,"items":{"$ref":"#/$defs/s"},"$defs":{"s":{"type":"string","maxLength":2}}}`: `["ex","ex"]`,
		`{"type":"object","properties":{"n":{"anyOf":[{"$ref":"#"},{"type":"null"}]}},"required":["n"]}`:           `{"n":{"n":{"n":null}}}`,
	} {
		_, body := post(t, p, "/api/chat", nil, `{"model":"llama3.2:3b","stream":false,"messages":[{"role":"user"}],"format":`+schema+`}`)
		if got := parse[api.ChatResponse](body).Message.Content; got != want {
			t.Errorf("%s: got %s, want %s", schema, got, want)
		}
	}
}

func TestHonoursTheOutputCap(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		a.maxTokens = 3
		p.Script(fake.Text("服務", "已經重啟"))
		if got := a.must(t, p); got.Text != "服務已" || got.Finish != lengthWord[p.Kind] || got.Output != 3 {
			t.Errorf("got %+v", got)
		}
		p.Script(fake.Reply{Reasoning: []string{"Let me think this through."}, Text: []string{"No."}})
		if got := a.must(t, p); got.Text != "" || got.Finish != lengthWord[p.Kind] || got.Output != 3 {
			t.Errorf("with reasoning, got %+v", got)
		}
	})
}

func TestScriptedUsageReadsBackAsTheSameTotals(t *testing.T) {
	everyWay(t, func(t *testing.T, p *fake.Provider, a ask) {
		p.Script(
			fake.Reply{Text: []string{"a\n", `"é"`}, Bytewise: true, Usage: &fake.Usage{Input: 6010, Cached: 5000, CacheWrite: 1000, Output: 50, Reasoning: 30}},
			fake.Reply{NoUsage: true})
		if got := a.must(t, p); got.Text != "a\n\"é\"" || got.Input != 6010 || got.Output != 50 {
			t.Errorf("got %+v", got)
		}
		if got := a.must(t, p); got.Input+got.Output != 0 || p.Calls()[1].Usage != nil {
			t.Errorf("without usage, got %+v", got)
		}
		if sum := p.Usage(); sum.Input != 6010 || sum.Output != 50 {
			t.Errorf("Usage() = %+v", sum)
		}
	})
}

func TestOpenAIFlavours(t *testing.T) {
	for flavour, tt := range map[fake.Flavour]struct{ has, lacks, errorHas string }{
		"":            {`"obfuscation"`, "hmm", `"code":"context_length_exceeded"`},
		fake.VLLM:     {`"reasoning":"hmm"`, "timings", `"type":"BadRequestError","param":"messages","code":400`},
		fake.LlamaCpp: {`"reasoning_content":"hmm"`, "obfuscation", `"type":"exceed_context_size_error","param":null,"code":400`},
	} {
		p := start(t, fake.OpenAI, fake.Options{Flavour: flavour, Window: 20})
		p.Always(fake.Reply{Reasoning: []string{"hmm"}, Text: []string{"one. two"}})
		const request = `{"model":"gpt-4o-mini","stream":true,"stop":".","messages":[{"role":"user","content":%q}]}`
		_, body := post(t, p, "/chat/completions", nil, fmt.Sprintf(request, "hi"))
		if !strings.Contains(body, tt.has) || strings.Contains(body, tt.lacks) || strings.Contains(body, "usage") || !strings.Contains(body, `"content":"one"`) {
			t.Errorf("%q streamed %s", flavour, body)
		}
		if _, body = post(t, p, "/chat/completions", nil, fmt.Sprintf(request, strings.Repeat("long ", 50))); !strings.Contains(body, tt.errorHas) {
			t.Errorf("%q rejected with %s", flavour, body)
		}
	}
}

func TestEmbedsCountsAndListsModels(t *testing.T) {
	ctx, want := t.Context(), fake.Vector("disk full", 8)

	p := start(t, fake.OpenAI, fake.Options{})
	oai := openai.NewClient(option.WithBaseURL(p.URL), option.WithAPIKey(key))
	embedded, err := oai.Embeddings.New(ctx, openai.EmbeddingNewParams{
		Model: "text-embedding-3-small", Dimensions: openai.Int(8), Input: openai.EmbeddingNewParamsInputUnion{OfString: openai.String("disk full")},
	})
	if err != nil || len(embedded.Data[0].Embedding) != 8 || embedded.Usage.PromptTokens != 3 {
		t.Errorf("OpenAI embeddings = %+v, %v", embedded, err)
	}
	if page, err := oai.Models.List(ctx); err != nil || len(page.Data) != 3 || len(p.Calls()) != 1 || len(p.Lookups()) != 1 {
		t.Errorf("OpenAI models = %+v, %v", page, err)
	}

	claude := anthropicClient(start(t, fake.Anthropic, fake.Options{}).URL)
	counted, err := claude.Messages.CountTokens(ctx, anthropic.MessageCountTokensParams{
		Model: "claude-sonnet-5-5", Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))},
	})
	if err != nil || counted.InputTokens != 10 {
		t.Errorf("Anthropic count = %+v, %v", counted, err)
	}
	if page, err := claude.Models.List(ctx, anthropic.ModelListParams{}); err != nil || page.Data[0].ID != "claude-sonnet-5-5" {
		t.Errorf("Anthropic models = %+v, %v", page, err)
	}

	ollama := ollamaClient(start(t, fake.Ollama, fake.Options{}).URL)
	vectors, err := ollama.Embed(ctx, &api.EmbedRequest{Model: "nomic-embed-text", Input: "disk full", Dimensions: 8})
	if err != nil || !slices.Equal(vectors.Embeddings[0], want) || vectors.PromptEvalCount != 3 {
		t.Errorf("Ollama embed = %+v, %v", vectors, err)
	}
	if tags, err := ollama.List(ctx); err != nil || tags.Models[3].Name != "nomic-embed-text:latest" {
		t.Errorf("Ollama tags = %+v, %v", tags, err)
	}
	if running, err := ollama.ListRunning(ctx); err != nil || len(running.Models) != 1 || running.Models[0].ContextLength != 4096 {
		t.Errorf("Ollama ps = %+v, %v", running, err)
	}

	p = start(t, fake.Gemini, fake.Options{})
	_, body := post(t, p, "/v1beta/models/gemini-embedding-001:batchEmbedContents", nil,
		`{"requests":[{"model":"models/gemini-embedding-001","output_dimensionality":8,"content":{"parts":[{"text":"disk full"}]}}]}`)
	if got := parse[struct{ Embeddings []struct{ Values []float32 } }](body); !slices.Equal(got.Embeddings[0].Values, want) {
		t.Errorf("Gemini embeddings = %s", body)
	}
	if _, body = post(t, p, "/v1beta/models/gemini-3.8-flash:countTokens", nil, `{"contents":[{"parts":[{"text":"重啟服務"}]}]}`); body != `{"totalTokens":8}` {
		t.Errorf("Gemini count = %s", body)
	}
}

func TestOllamaForwardsCloudModels(t *testing.T) {
	models := []fake.Model{{Name: "own"}, {Name: "copy", RemoteHost: "https://ollama.com:443"}}
	for _, tt := range []struct {
		model, version string
		status         int
		forwarded      bool
	}{
		{"own", "", 200, false},
		{"own:local", "", 200, false},
		{"own:local", "0.17.4", 404, false},
		{"copy", "", 200, true},
		{"copy:local", "", 404, false},
		{" gpt-oss:120b-Cloud ", "", 200, true},
	} {
		p := start(t, fake.Ollama, fake.Options{Models: models, Version: tt.version})
		status, body := post(t, p, "/api/chat", nil, fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":"hi"}]}`, tt.model))
		if status != tt.status || p.Calls()[0].Forwarded != tt.forwarded || strings.Contains(body, "remote_host") != tt.forwarded {
			t.Errorf("%+v: got %d, %s", tt, status, body)
		}
	}
}

func TestOllamaDropsHistorySilently(t *testing.T) {
	for version, members := range map[string]string{"": "", "0.12.5": `"truncate":false,`} {
		p := start(t, fake.Ollama, fake.Options{Version: version})
		post(t, p, "/api/chat", nil, `{`+members+`"model":"llama3.2:3b","messages":[{"role":"user","content":"`+strings.Repeat("word", 5000)+`"},{"role":"user","content":"why?"}]}`)
		if call := p.Calls()[0]; call.Status != 200 || !call.Truncated || call.Usage.Input != 5 {
			t.Errorf("version %q: status %d, truncated %t, usage %+v", version, call.Status, call.Truncated, call.Usage)
		}
	}
}

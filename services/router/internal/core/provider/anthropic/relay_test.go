package anthropic_test

import (
	"net/http"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// relayed returns the call for a body, with the neutral fields that a relay consults.
func relayed(t testing.TB, model, body string) *provider.Call {
	t.Helper()
	doc := new(jsondoc.Doc)
	if err := doc.ParseRequest([]byte(body)); err != nil {
		t.Fatal(err)
	}
	root := doc.Root()
	req := &llm.Request{
		Source: llm.Source{Wire: llm.WireAnthropic, Body: root}, MaxTokens: root.Get("max_tokens").Int(),
		Sampling: llm.Sampling{Temperature: root.Get("temperature").Raw(), TopP: root.Get("top_p").Raw()},
	}
	if root.Get("tool_choice").Get("type").Is("any") {
		req.ToolChoice.Mode = llm.ToolsRequired
	}
	return providertest.NewCall(codec, req, model)
}

func TestRelayChangesOnlyWhatTheModelNeeds(t *testing.T) {
	const unknown = `"max_tokens":9,"z":{"b": 1,"a":12345678901234567890}`
	for _, tt := range []struct {
		name, model, fields string
		adjust              func(*provider.Call)
		want, dropped       string
	}{
		{"unknown fields", sonnet, unknown, nil, unknown, ""},
		{"warming the cache", sonnet, `"max_tokens":0`, func(c *provider.Call) { c.MaxTokens = 1 }, `"max_tokens":0`, ""},
		{"a lowered cap", sonnet, `"max_tokens":9`, func(c *provider.Call) { c.MaxTokens = 5 }, `"max_tokens":5`, ""},
		{"a count", sonnet, `"max_tokens":9,"z":1`, func(c *provider.Call) { c.Request.Operation = llm.Count }, `"z":1`, ""},
		{"no sampling", sonnet, `"max_tokens":9,"temperature":0.5`, nil, `"max_tokens":9`, "temperature"},
		{"one sampling value", classic, `"max_tokens":9,"temperature":0.5,"top_p":0.9`, nil, `"max_tokens":9,"temperature":0.5`, "top_p"},
		{
			"the version without sampling", classic, `"max_tokens":9`,
			func(c *provider.Call) {
				c.Cooler, c.Request.Source.Header = true, http.Header{"Anthropic-Version": {"2026-10-21"}}
			}, `"max_tokens":9`, "",
		},
		{
			"a budget", sonnet, `"max_tokens":9000,"thinking":{"type":"enabled","budget_tokens":2000}`, nil,
			`"max_tokens":9000,"thinking":{"type":"adaptive","display":"summarized"}`, "thinking.budget_tokens",
		},
		{"no thinking", sonnet, `"max_tokens":9,"thinking":{"type":"disabled"}`, nil, `"max_tokens":9,"thinking":{"type":"between_tools"}`, "thinking"},
		{
			"adaptive thinking", classic, `"max_tokens":4000,"thinking":{"type":"adaptive"},"output_config":{"effort":"low"}`, nil,
			`"max_tokens":4000,"thinking":{"type":"enabled","budget_tokens":3000},"output_config":{}`, "output_config.effort thinking.budget_tokens",
		},
		{
			"a forced tool", sonnet, `"max_tokens":9,"system":"s","tool_choice":{"type":"any"}`, nil,
			`"max_tokens":9,"system":[{"type":"text","text":"s"},{"type":"text","text":"You must reply by calling at least one of the tools."}],` +
				`"tool_choice":{"type":"auto"}`, "tool_choice",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			const messages = `,"messages":[{"content": "hi","role":"user"}]}`
			call := relayed(t, tt.model, `{"model":"auto",`+tt.fields+messages)
			if tt.adjust != nil {
				tt.adjust(call)
			}
			want := `{"model":"` + tt.model + `",` + tt.want + messages
			if got, dropped := encode(t, call); got != want || dropped != tt.dropped {
				t.Errorf("got  %s, dropping %q\nwant %s, dropping %q", got, dropped, want, tt.dropped)
			}
		})
	}
}

func TestRelayMendsWhatOtherModelsLeft(t *testing.T) {
	const question = `{"role":"user","content":"q"},`
	sealed := llm.SealID("a", llm.WireGemini, []byte("signature"))
	for _, tt := range []struct{ name, model, messages, want, dropped string }{
		{
			"unsigned thinking", sonnet,
			`{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":""},{"type":"text","text":"a"}]},{"role":"user","content":"r"}`,
			"user q | assistant a | user r", "messages.thinking",
		},
		{
			"signed thinking", sonnet,
			`{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"s"},{"type":"text","text":"\n"}]},{"role":"user","content":"r"}`,
			"user q | assistant s | user r", "",
		},
		{"an empty answer", sonnet, `{"role":"assistant","content":[]},{"role":"user","content":"r"}`, "user q | user r", ""},
		{
			"a sealed id", sonnet,
			`{"role":"assistant","content":[{"type":"tool_use","id":"` + sealed + `","name":"pods","input":{}}]},
			 {"role":"user","content":[{"type":"tool_result","tool_use_id":"` + sealed + `"}]}`,
			"user q | assistant call:a | user result:a", "",
		},
		{"a system turn", sonnet, `{"role":"system","content":"s"}`, "user q | system s", ""},
		{"a system turn for a model without them", classic, `{"role":"system","content":"s"}`, "prompt s | user q", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			body, dropped := encode(t, relayed(t, tt.model, `{"model":"auto","max_tokens":9,"messages":[`+question+tt.messages+`]}`))
			if got := outline(t, body); got != tt.want || dropped != tt.dropped {
				t.Errorf("got  %s, dropping %q\nwant %s, dropping %q", got, dropped, tt.want, tt.dropped)
			}
		})
	}
}

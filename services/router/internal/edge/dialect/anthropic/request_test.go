package anthropic_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	claude "github.com/signalbox-router/signalbox/services/router/internal/core/provider/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func read(body string, header http.Header) (*llm.Request, error) {
	doc, req := new(jsondoc.Doc), new(llm.Request)
	if err := doc.ParseRequest([]byte(body)); err != nil {
		return nil, err
	}
	anthropic.Messages{}.Read(doc.Root(), header, req)
	return req, doc.Err()
}

func withFields(fields string) string {
	return `{"model":"auto","messages":[{"role":"user","content":"hi"}],` + fields + `}`
}

func withBlock(role, block string) string {
	return `{"model":"auto","messages":[{"role":"` + role + `","content":[` + block + `]}]}`
}

const everything = `{"model":"auto","max_tokens":64,"stream":true,"temperature":1e-8,"top_p":0.9,"top_k":5,"stop_sequences":["END"],
"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
"tools":[{"name":"pods","description":"Lists.","input_schema":{"type":"object"},"strict":true}],
"tool_choice":{"type":"tool","name":"pods","disable_parallel_tool_use":true},
"thinking":{"type":"adaptive"},"output_config":{"effort":"low","format":{"type":"json_schema","schema":{"type":"object"}}},
"messages":[
 {"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}},
   {"type":"document","title":"Notes","source":{"type":"text","media_type":"text/plain","data":"plain"}}]},
 {"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":""},{"type":"redacted_thinking","data":"c2ln"},
   {"type":"text","text":"","citations":null},{"type":"tool_use","id":"a","name":"pods","input":{"z":1,"a":12345678901234567890}}]},
 {"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":[{"type":"text","text":"no"},
   {"type":"document","source":{"type":"url","url":"https://example.com/a.pdf"}}]}]},
 {"role":"system","content":"Be briefer."}]}`

func TestReadCarriesEveryField(t *testing.T) {
	header := http.Header{"Anthropic-Version": {"2026-10-21"}, "Anthropic-Beta": {"a", "b"}, "X-Api-Key": {"key"}, "Authorization": {"Bearer key"}}
	got, err := read(everything, header)
	if err != nil {
		t.Fatal(err)
	}
	q, object := jsondoc.Quote[string], []byte(`{"type":"object"}`)
	want := &llm.Request{
		Model: "auto", MaxTokens: 64, Stream: true, Stop: []jsondoc.Text{q("END")},
		Sampling:   llm.Sampling{Temperature: []byte("1e-8"), TopP: []byte("0.9"), TopK: []byte("5")},
		Tools:      []llm.Tool{{Name: "pods", Description: q("Lists."), Schema: object, Strict: true}},
		ToolChoice: llm.ToolChoice{Mode: llm.ToolsRequired, Name: "pods", Serial: true},
		Format:     llm.Format{JSON: true, Schema: object},
		Reasoning:  llm.Reasoning{Effort: llm.EffortLow, Show: true},
		Messages: []llm.Message{
			{Role: llm.System, Index: -1, Parts: []llm.Part{{Text: q("Be brief."), Cache: []byte(`{"type":"ephemeral"}`)}}},
			{Parts: []llm.Part{{Kind: llm.PartImage, Media: &llm.Media{Type: "image/png", Data: q("AAAA")}}, {Text: q("Notes")}, {Text: q("plain")}}},
			{Role: llm.Assistant, Index: 1, Parts: []llm.Part{
				{Kind: llm.PartThinking, Text: q("hm")},
				{Kind: llm.PartRedactedThinking, Signature: q("c2ln")},
				{Kind: llm.PartToolCall, ID: "a", Name: "pods", Arguments: []byte(`{"z":1,"a":12345678901234567890}`)},
			}},
			{Index: 2, Parts: []llm.Part{{Kind: llm.PartToolResult, ID: "a", IsError: true, Result: []llm.Part{
				{Text: q("no")}, {Kind: llm.PartFile, Media: &llm.Media{Type: "application/pdf", URL: q("https://example.com/a.pdf")}},
			}}}},
			{Role: llm.System, Index: 3, Parts: []llm.Part{{Text: q("Be briefer.")}}},
		},
		Source: llm.Source{
			Wire: llm.WireAnthropic, Unmapped: []string{"anthropic-beta"},
			Header: http.Header{"Anthropic-Version": {"2026-10-21"}, "Anthropic-Beta": {"a", "b"}},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(jsondoc.Value{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got.Source.Messages.Len() != 4 || string(got.Source.Body.Raw()) != everything {
		t.Error("the source is not the caller's body")
	}
}

func TestReasoning(t *testing.T) {
	for fields, want := range map[string]llm.Reasoning{
		`"thinking":null`: {},
		`"thinking":{"type":"enabled","budget_tokens":1024}`:                       {Effort: llm.EffortLow, Show: true},
		`"thinking":{"type":"enabled","budget_tokens":31999,"display":"omitted"}`:  {Effort: llm.EffortHigh},
		`"thinking":{"type":"disabled"},"output_config":{"effort":"max"}`:          {Effort: llm.EffortNone},
		`"output_config":{"effort":"xhigh"},"thinking":{"type":"something_newer"}`: {Effort: llm.EffortMax, Show: true},
	} {
		if req, err := read(withFields(fields), nil); err != nil || req.Reasoning != want {
			t.Errorf("%s: got %+v, %v", fields, req.Reasoning, err)
		}
	}
}

func TestACapOfZeroIsNotNoCap(t *testing.T) {
	if req, err := read(withFields(`"max_tokens":0`), nil); err != nil || req.MaxTokens != 1 {
		t.Errorf("the cap is %d, %v", req.MaxTokens, err)
	}
}

func TestWhatHasNoNeutralFormIsNamed(t *testing.T) {
	for _, tt := range []struct {
		body, unmapped, untranslatable string
		unscannable                    bool
	}{
		{withFields(`"metadata":{"user_id":"u"},"novel":1,"unset":null,"mcp_servers":[]`), "metadata novel", "", false},
		{withFields(`"tools":[{"name":"a","input_examples":[]}]`), "tools.input_examples", "", false},
		{withFields(`"tools":[{"type":"web_search_20250305","name":"web_search"}]`), "", "web_search_20250305", false},
		{withFields(`"mcp_servers":[{"name":"a"}]`), "", "mcp_servers", false},
		{withBlock("assistant", `{"type":"text","text":"a","citations":[]}`), "messages.content.citations", "", false},
		{withBlock("assistant", `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`), "", "server_tool_use", false},
		{withBlock("user", `{"type":"image","source":{"type":"file","file_id":"f"}}`), "", "file", true},
		{withBlock("user", `{"type":"container_upload","file_id":"f"}`), "", "container_upload", true},
		{withBlock("user", `{"type":"tool_result","tool_use_id":"a","content":[{"type":"video","frames":[{"data":"AA"}]}]}`), "", "video", true},
		{withBlock("user", `{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"url","url":"u"}}]}}`), "", "", true},
		{withBlock("system", `{"type":"image","source":{"type":"url","url":"u"}}`), "", "not the user's", true},
	} {
		req, err := read(tt.body, nil)
		if err != nil {
			t.Fatalf("%s: %v", tt.body, err)
		}
		s := req.Source
		unscannable := s.Opaque || req.Has(llm.PartImage) || req.Has(llm.PartFile)
		if strings.Join(s.Unmapped, " ") != tt.unmapped || unscannable != tt.unscannable ||
			!strings.Contains(s.Untranslatable, tt.untranslatable) || (s.Untranslatable == "") != (tt.untranslatable == "") {
			t.Errorf("%s: unmapped %q, untranslatable %q, unscannable %t", tt.body, s.Unmapped, s.Untranslatable, unscannable)
		}
	}
}

var faults = map[string]string{
	`{"model":"auto"}`:                                                             "messages: is required",
	`{"model":"auto","messages":[]}`:                                               "messages: must hold",
	`{"model":"auto","messages":"hi"}`:                                             "messages: must be a list",
	`{"model":"auto","messages":[null]}`:                                           "messages[0].role: is required",
	`{"messages":[{"role":"user","content":"hi"}]}`:                                "model: is required",
	`{"model":"auto","messages":[{"role":"user","content":4}]}`:                    "messages[0].content: must be a string or a list",
	withBlock("tool", ""):                                                          "messages[0].role: must be",
	withBlock("user", `"hi"`):                                                      "messages[0].content[0]: must be an object",
	withBlock("user", `{"type":"text"}`):                                           "messages[0].content[0].text: is required",
	withBlock("user", `{"type":"tool_use"}`):                                       `messages[0].content[0].type: "tool_use" belongs in a message of the assistant`,
	withBlock("user", `{"type":"tool_result","tool_use_id":""}`):                   "messages[0].content[0].tool_use_id: must not be empty",
	withBlock("user", `{"type":"image","source":{"type":"base64"}}`):               "messages[0].content[0].source.media_type: is required",
	withBlock("assistant", `{"type":"tool_use","id":"a","name":"b","input":"{}"}`): "messages[0].content[0].input: must be an object",
	withFields(`"max_tokens":-1`):                                                  "max_tokens: must not be negative",
	withFields(`"temperature":"hot"`):                                              "temperature: must be a number",
	withFields(`"top_p":2`):                                                        "top_p: must be from 0 to 1",
	withFields(`"tools":[{}]`):                                                     "tools[0].name: is required",
	withFields(`"tool_choice":"auto"`):                                             "tool_choice: must be an object",
	withFields(`"tool_choice":{"type":"tool","name":"a"}`):                         "tool_choice.name: is not the name",
}

func TestBadInputNamesTheField(t *testing.T) {
	for body, want := range faults {
		if _, err := read(body, nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

// FuzzRead also sends what was read to Claude, relayed and translated.
func FuzzRead(f *testing.F) {
	f.Add(everything)
	for body := range faults {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		req, err := read(body, nil)
		if err != nil {
			return
		}
		for _, model := range []string{"claude-sonnet-5-5", "claude-haiku-4-5"} {
			call := providertest.NewCall(claude.Codec{}, req, model)
			for _, call.Relay = range []bool{true, false} {
				var e jx.Encoder
				if _, err := (claude.Codec{}).Encode(&e, call); err == nil && !jx.Valid(e.Bytes()) {
					t.Fatalf("%s would get %s", model, e.Bytes())
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	round := `,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"pods","input":{"ns":"x"}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"` + strings.Repeat(`web-1 Running\n`, 125) + `"}]}`
	for name, rounds := range map[string]int{"small": 0, "32KB": 16} {
		body := []byte(`{"model":"auto","max_tokens":64,"messages":[{"role":"user","content":"List the pods."}` + strings.Repeat(round, rounds) + `]}`)
		b.Run(name, func(b *testing.B) {
			var doc jsondoc.Doc
			b.ReportAllocs()
			for b.Loop() {
				if err := doc.ParseRequest(body); err != nil {
					b.Fatal(err)
				}
				anthropic.Messages{}.Read(doc.Root(), nil, new(llm.Request))
			}
		})
	}
}

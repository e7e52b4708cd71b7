package fake_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
)

const hi = `{"role":"user","content":"hi"}`

var (
	chatPath = map[fake.Kind]string{
		fake.Ollama: "/api/chat", fake.OpenAI: "/chat/completions", fake.Anthropic: "/v1/messages",
		fake.Gemini: "/v1beta/models/gemini-3.8-flash:generateContent",
	}
	valid = map[fake.Kind]string{
		fake.Ollama:    `{"model":"llama3.2:3b","stream":false,"messages":[` + hi + `]}`,
		fake.OpenAI:    `{"model":"gpt-4o-mini","messages":[` + hi + `]}`,
		fake.Anthropic: `{"model":"claude-sonnet-5-5","max_tokens":100,"messages":[` + hi + `]}`,
		fake.Gemini:    `{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}`,
	}
	long = strings.Repeat("long ", 1000)
)

// post sends the key in every kind's header, unless header says otherwise.
func post(t testing.TB, p *fake.Provider, path string, header map[string]string, body string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, p.URL+path, strings.NewReader(body))
	all := map[string]string{"Authorization": "Bearer " + key, "X-Goog-Api-Key": key, "Anthropic-Version": "2023-06-01"}
	maps.Copy(all, header)
	for name, value := range all {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(reply)
}

// A variant is a kind's valid request with some members replaced, and what it should get.
type variant struct {
	members string
	status  int
	want    string
}

func check(t *testing.T, p *fake.Provider, path string, header map[string]string, variants []variant) {
	t.Helper()
	for _, v := range variants {
		request := parse[map[string]json.RawMessage](valid[p.Kind])
		maps.Copy(request, parse[map[string]json.RawMessage]("{"+v.members+"}"))
		body, _ := json.Marshal(request)
		before := len(p.Rejections())
		status, reply := post(t, p, path, header, string(body))
		if status != v.status || !strings.Contains(reply, v.want) || !json.Valid([]byte(reply)) || (len(p.Rejections()) > before) != (status != 200) {
			t.Errorf("%s %s %.200s\ngot %d %.300s\nwant %d %q", p.Kind, path, v.members, status, reply, v.status, v.want)
		}
	}
}

func messages(list ...string) string { return `"messages":[` + strings.Join(list, ",") + `]` }

func TestRejectsWrongKeysAndBrokenBodies(t *testing.T) {
	for _, kind := range fake.Kinds {
		p := fake.New(t, kind, fake.Options{Key: key})
		badKey := map[bool]int{false: 401, true: 400}[kind == fake.Gemini]
		check(t, p, chatPath[kind], nil, []variant{{"", 200, "healthy"}})
		check(t, p, chatPath[kind], map[string]string{"Authorization": "Bearer no", "X-Goog-Api-Key": "no"}, []variant{{"", badKey, "error"}})
		check(t, p, chatPath[kind]+"?key="+key, nil, []variant{{"", badKey, "error"}})
		check(t, p, "/nowhere", nil, []variant{{"", 404, "error"}})
		for _, body := range []string{"", "[]", `{"model":`, "null"} {
			if status, reply := post(t, p, chatPath[kind], nil, body); status != 400 {
				t.Errorf("%s: %q got %d %s", kind, body, status, reply)
			}
		}
	}
}

// Ollama's other rejections are compared with a real server's in package realollama.
func TestOllamaRejects(t *testing.T) {
	check(t, start(t, fake.Ollama, fake.Options{Window: 500}), "/api/chat", nil, []variant{
		{`"model":"gone"`, 404, "model 'gone' not found"},
		{`"think":true`, 400, "does not support thinking"},
		{messages(`{"role":"developer","content":"hi"}`), 400, "invalid role"},
		{messages(`{"role":"user","images":["AAAA"]}`), 500, "image input"},
		{messages(hi, `{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}`), 400, "object"},
		{messages(`{"role":"user","content":"`+long+`"}`) + `,"truncate":false,"options":{"num_ctx":9000}`, 400, "exceeds the context length"},
	})
}

func TestOpenAIRejects(t *testing.T) {
	call := func(id string) string {
		return `{"role":"assistant","tool_calls":[{"id":"` + id + `","type":"function","function":{"name":"f","arguments":"{}"}}]}`
	}
	answer := func(id string) string { return `{"role":"tool","content":"ok","tool_call_id":"` + id + `"}` }
	id40 := strings.Repeat("x", 40)
	const luna, tools = `"model":"gpt-6-luna",`, `"tools":[{"type":"function","function":{"name":"f"}}]`
	const strict = `"response_format":{"type":"json_schema","json_schema":{"name":"s","strict":true,"schema":%s}}`
	check(t, start(t, fake.OpenAI, fake.Options{Window: 500}), "/chat/completions", nil, []variant{
		{`"model":"gone"`, 404, "model_not_found"},
		{`"top_k":5`, 400, "unknown_parameter"},
		{`"seed":5,"user":"u"`, 200, ""},
		{`"stream":"yes"`, 400, "invalid_type"},
		{`"max_tokens":0`, 400, "integer_below_min_value"},
		{`"max_tokens":5,"max_completion_tokens":5`, 400, "at the same time"},
		{`"temperature":3`, 400, "temperature"},
		{`"stop":["a","b","c","d","e"]`, 400, "array too long"},
		{`"stream_options":{"include_usage":true}`, 400, "only allowed when 'stream'"},
		{`"reasoning_effort":"low"`, 400, "unsupported_parameter"},
		{luna + `"max_tokens":5`, 400, "Use 'max_completion_tokens'"},
		{luna + `"stop":"x"`, 400, `"param":"stop"`},
		{luna + `"logprobs":true`, 400, `"param":"logprobs"`},
		{luna + `"temperature":0.2`, 400, "unsupported_value"},
		{luna + tools, 400, "reasoning_effort"},
		{luna + tools + `,"reasoning_effort":"none"`, 200, "tool_calls"},
		{`"tools":[]`, 400, "empty_array"},
		{`"tools":[{"name":"f"}]`, 400, "missing_required_parameter"},
		{`"tools":[{"type":"function","function":{"name":"a.b"}}]`, 400, "pattern"},
		{`"tool_choice":"auto"`, 400, "only allowed when 'tools'"},
		{tools + `,"tool_choice":"any"`, 400, "tool_choice"},
		{tools + `,"tool_choice":"none"`, 200, "healthy"},
		{tools + `,"tool_choice":{"type":"function","function":{"name":"f"}}`, 200, "tool_calls"},
		{`"response_format":{"type":"json_object"}`, 400, "the word 'json'"},
		{`"response_format":{"type":"json_schema","json_schema":{"schema":{}}}`, 400, "json_schema.name"},
		{fmt.Sprintf(strict, `{"type":"object"}`), 400, "additionalProperties"},
		{fmt.Sprintf(strict, `{"properties":{"a":{}}}`), 400, "Missing 'a'"},
		{messages(), 400, "empty_array"},
		{messages(`{"role":"model","content":"hi"}`), 400, "Supported values"},
		{messages(`{"role":"user"}`), 400, "got null"},
		{messages(`{"role":"user","content":[{"type":"image"}]}`), 400, "content[0].type"},
		{messages(`{"role":"user","content":[{"type":"image_url","image_url":{"url":"AAAA"}}]}`), 400, "invalid_image_url"},
		{messages(`{"role":"user","content":"` + long + `"}`), 400, "context_length_exceeded"},
		{messages(hi, `{"role":"assistant","content":"x","tool_calls":[]}`), 400, "empty_array"},
		{messages(hi, strings.Replace(call("a"), `"{}"`, `{}`, 1), answer("a")), 400, "invalid_type"},
		{messages(hi, call(id40), answer(id40)), 200, ""},
		{messages(hi, call(id40+"x"), answer(id40+"x")), 400, "string_above_max_length"},
		{messages(hi, call("a"), answer("b")), 400, "must be a response"},
		{messages(hi, call("a"), hi, answer("a")), 400, "did not have response messages: a"},
	})
	check(t, start(t, fake.OpenAI, fake.Options{Flavour: fake.VLLM, Models: []fake.Model{{Name: "gpt-4o-mini", Can: fake.CanChat}}}), "/chat/completions", nil, []variant{
		{`"top_k":5`, 200, ""},
		{tools, 400, "--enable-auto-tool-choice"},
		{`"max_tokens":128000`, 400, "maximum context length"},
	})
}

func TestAnthropicRejects(t *testing.T) {
	turn := func(role string, blocks ...string) string {
		return `{"role":"` + role + `","content":[` + strings.Join(blocks, ",") + `]}`
	}
	use := func(id string) string { return `{"type":"tool_use","id":"` + id + `","name":"f","input":{}}` }
	answer := func(id string) string { return `{"type":"tool_result","tool_use_id":"` + id + `","content":""}` }
	const (
		text, marked = `{"type":"text","text":"hi"}`, `{"type":"text","text":"hi","cache_control":{"type":"ephemeral"}}`
		older, tool  = `"model":"claude-haiku-4-5",`, `{"name":"f","input_schema":{"type":"object"}}`
		format       = `"output_config":{"format":{"type":"json_schema","schema":%s}}`
	)
	p := start(t, fake.Anthropic, fake.Options{Window: 500, Models: fake.Named("claude-sonnet-5-5", "claude-haiku-4-5")})
	_, reply := post(t, p, "/v1/messages", nil, valid[p.Kind])
	thinking := string(parse[struct{ Content []json.RawMessage }](reply).Content[0])
	loop := func(thinking string) string {
		return messages(hi, turn("assistant", thinking, use("a")), turn("user", answer("a")))
	}
	check(t, p, "/v1/messages", nil, []variant{
		{`"model":"claude-3-5-sonnet"`, 404, "not_found_error"},
		{`"max_tokens":null`, 400, "max_tokens: Field required"},
		{`"max_tokens":200000`, 400, "maximum allowed"},
		{`"stop":["x"]`, 400, "stop: Extra inputs"},
		{`"stop_sequences":["\n"]`, 400, "non-whitespace"},
		{`"stop_sequences":["are"]`, 200, `"stop_reason":"stop_sequence","stop_sequence":"are"`},
		{`"temperature":0.2`, 400, "temperature"},
		{`"top_p":0.9`, 400, "top_p"},
		{`"top_k":9`, 400, "top_k"},
		{older + `"temperature":0.2`, 200, ""},
		{older + `"temperature":0.2,"top_p":0.9`, 400, "cannot both"},
		{`"thinking":{"type":"enabled","budget_tokens":2000}`, 400, "thinking.type.enabled"},
		{`"thinking":{"type":"disabled"}`, 400, "thinking.type.disabled"},
		{`"thinking":{"type":"between_tools"}`, 200, `"content":[{"type":"text"`},
		{`"thinking":{"type":"between_tools"},"output_config":{"effort":"max"}`, 400, "effort"},
		{`"output_config":{"effort":"minimal"}`, 400, "effort"},
		{fmt.Sprintf(format, `{"type":"array","items":{"type":"object"}}`), 400, "additionalProperties"},
		{fmt.Sprintf(format, `{"type":"string","maxLength":5}`), 400, "maxLength"},
		{`"tools":[` + tool + `],"tool_choice":{"type":"any"}`, 400, "not supported for this model"},
		{`"tools":[` + tool + `],"tool_choice":{"type":"tool","name":"f"}`, 400, "not supported for this model"},
		{older + `"tools":[` + tool + `],"tool_choice":{"type":"any"}`, 200, "tool_use"},
		{`"tools":[` + tool + `,` + tool + `]`, 400, "unique"},
		{`"tools":[{"name":"a.b","input_schema":{"type":"object"}}]`, 400, "pattern"},
		{`"tools":[{"name":"f","input_schema":{}}]`, 400, "input_schema.type"},
		{`"tools":[{"name":"f","strict":true,"input_schema":{"type":"object"}}]`, 400, "additionalProperties"},
		{messages(), 400, "at least one"},
		{messages(`{"role":"tool","content":"hi"}`), 400, "Unexpected role"},
		{messages(`{"role":"user","content":"hi","name":"n"}`), 400, "messages.0.name: Extra inputs"},
		{messages(hi, turn("system", text)), 200, ""},
		{messages(hi, turn("assistant", text)), 400, "prefill"},
		{messages(`{"role":"user","content":""}`), 400, "non-empty content"},
		{messages(turn("user", `{"type":"text","text":""}`)), 400, "must be non-empty"},
		{messages(turn("user", `{"type":"image_url"}`)), 400, "expected tags"},
		{messages(turn("user", `{"type":"image","source":{"type":"base64","media_type":"image/bmp","data":"AAAA"}}`)), 400, "image/png"},
		{messages(turn("user", marked, marked, marked, marked, marked)), 400, "maximum of 4"},
		{messages(`{"role":"user","content":"` + long + `"}`), 400, "prompt is too long"},
		{messages(hi, turn("assistant", use("a.b")), turn("user", answer("a.b"))), 400, "pattern"},
		{messages(hi, turn("assistant", use("a"), use("a")), turn("user", answer("a"))), 400, "must be unique"},
		{messages(hi, turn("assistant", use("a"), use("b")), turn("user", answer("a"))), 400, "without `tool_result` blocks immediately after: b"},
		{messages(hi, turn("assistant", use("a")), turn("user", text, answer("a"))), 400, "must come first"},
		{messages(turn("user", answer("a"))), 400, "unexpected `tool_use_id`"},
		{messages(turn("user", use("a"))), 400, "can only be in"},
		{loop(thinking), 200, ""},
		{loop(strings.Replace(thinking, "Checking", "Changed", 1)), 400, "Invalid `signature`"},
		{loop(`{"type":"thinking","thinking":"unsigned"}`), 400, "Invalid `signature`"},
		{loop(thinking) + `,"system":"injected"`, 400, "bound to a different conversation"},
		{loop(thinking) + `,"system":"injected","thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`, 200, ""},
	})
	check(t, p, "/v1/messages", map[string]string{"Anthropic-Version": "2026-10-21"}, []variant{
		{older + `"temperature":1`, 400, "temperature"},
		{messages(hi, turn("assistant", `{"type":"document"}`), hi), 400, "can only be in"},
		{messages(turn("user", `{"type":"text","text":"hi","citations":[{}]}`)), 400, "citations"},
	})
	check(t, p, "/v1/messages", map[string]string{"Anthropic-Version": ""}, []variant{{"", 400, "header is required"}})
	check(t, p, "/v1/messages?beta=true", map[string]string{"Anthropic-Beta": "novel-2027", "Authorization": "", "X-Api-Key": key}, []variant{{`"novel":1`, 200, ""}})
	check(t, p, "/v1/messages/count_tokens", nil, []variant{{"", 400, "Extra inputs"}})
}

func TestGeminiRejects(t *testing.T) {
	const (
		user, answer = `{"role":"user","parts":[{"text":"hi"}]}`, `{"functionResponse":{"name":"f","response":{"output":"ok"}}}`
		results      = `{"role":"user","parts":[` + answer + `]}`
		declare      = `"tools":[{"functionDeclarations":[{"name":"f",%s}]}]`
	)
	contents := func(list ...string) string { return `"contents":[` + strings.Join(list, ",") + `]` }
	call := func(signature string) string {
		return `{"role":"model","parts":[{"functionCall":{"name":"f","args":{}},"thoughtSignature":"` + signature + `"}]}`
	}
	p := start(t, fake.Gemini, fake.Options{Window: 500})
	p.Script(fake.Reply{ToolCalls: []fake.ToolCall{{Name: "f"}}})
	_, reply := post(t, p, chatPath[p.Kind], nil, valid[p.Kind])
	signature := regexp.MustCompile(`"thoughtSignature":"([^"]+)"`).FindStringSubmatch(reply)[1]
	check(t, p, chatPath[p.Kind], nil, []variant{
		{`"stream":true`, 400, `Unknown name \"stream\"`},
		{`"generationConfig":{"max_tokens":5}`, 400, `Unknown name \"max_tokens\" at 'generationConfig'`},
		{`"generation_config":{"max_output_tokens":5}`, 200, "MAX_TOKENS"},
		{`"generationConfig":{"maxOutputTokens":0}`, 400, "positive"},
		{`"generationConfig":{"stopSequences":["a","b","c","d","e","f"]}`, 400, "exceed 5"},
		{`"generationConfig":{"thinkingConfig":{"thinkingLevel":"MINIMAL"}}`, 400, "MINIMAL"},
		{`"generationConfig":{"thinkingConfig":{"includeThoughts":true}}`, 200, `"thought":true`},
		{`"generationConfig":{"responseJsonSchema":{}}`, 400, "response_mime_type"},
		{`"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}`, 400, "without function_declarations"},
		{`"tools":[{"functionDeclarations":[{"name":"9f"}]}]`, 400, "Invalid function name"},
		{fmt.Sprintf(declare, `"parameters":`+podSchema), 400, "additionalProperties"},
		{fmt.Sprintf(declare, `"parameters":{"properties":{"a":{"type":["string","null"]}}}`), 400, `Unknown name \"type\"`},
		{fmt.Sprintf(declare, `"parameters":{},"parametersJsonSchema":{}`), 400, "mutually exclusive"},
		{contents(), 400, "not specified"},
		{contents(`{"role":"assistant","parts":[{"text":"hi"}]}`), 400, "valid role"},
		{contents(`{"role":"user","parts":[]}`), 400, "must not be empty"},
		{contents(`{"role":"user","parts":[{}]}`), 400, "oneof"},
		{contents(`{"parts":[{"text":"` + long + `"}]}`), 400, "exceeds the maximum number of tokens"},
		{contents(user, `{"role":"model","parts":[{"text":"hi"}]}`), 400, "ending with a model turn"},
		{contents(user, call(signature), results), 200, ""},
		{contents(user, call(fake.SkipSignature), results), 200, ""},
		{contents(user, call(""), results, user), 200, ""},
		{contents(user, call(""), results), 400, "missing a thought_signature"},
		{contents(user, call(signature[4:]), results), 400, "Corrupted thought signature"},
		{contents(user, results), 400, "immediately after a function call"},
		{contents(call(signature), results), 400, "immediately after a user turn"},
		{contents(user, call(signature), `{"parts":[`+answer+`,`+answer+`]}`), 400, "number of function response parts"},
		{contents(user, call(signature), `{"parts":[{"functionResponse":{"name":"f","response":"ok"}}]}`), 400, "Struct"},
		{contents(user, call(signature), `{"parts":[{"functionResponse":{"response":{}}}]}`), 400, "Name cannot be empty"},
	})
	check(t, p, "/v1beta/models/gemini-3.5-flash-lite:generateContent", nil, []variant{{contents(user, call(signature), results), 400, "Corrupted"}})
	check(t, p, "/v1beta/models/gemini-1.5-flash:generateContent", nil, []variant{{"", 404, "NOT_FOUND"}})
	check(t, p, "/v1beta/models/gemini-3.8-flash:streamGenerateContent", nil, []variant{{"", 400, "alt=sse"}})
	check(t, p, "/v1beta/models/gemini-3.8-flash:countTokens", nil, []variant{{`"systemInstruction":{}`, 400, "Unknown name"}})
}

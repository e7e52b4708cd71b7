package gemini_test

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/gemini"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

var codec gemini.Codec

const flash = "gemini-3.8-flash"

func newCall(tb testing.TB, endpoint dialect.Endpoint, model, fields string) *provider.Call {
	tb.Helper()
	return providertest.NewCall(codec, openaitest.Head(tb, endpoint, `{"model":"auto",`+fields+`}`).Request, model)
}

func checkCall(t *testing.T, call *provider.Call, method, want, dropped string) {
	t.Helper()
	expect := providertest.Encoded{URL: "/v1beta/models/" + strings.TrimPrefix(call.Name, "models/") + method, Body: "{" + want + "}", Dropped: dropped}
	if diff := gocmp.Diff(expect, providertest.Encode(t, codec, call)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	hi       = `"messages":[{"role":"user","content":"hi"}]`
	hiTurn   = `{"role":"user","parts":[{"text":"hi"}]}`
	contents = `"contents":[` + hiTurn + `]`
	noConfig = `,"generationConfig":{}`
	tool     = `"tools":[{"type":"function","function":{"name":"f"}}]`
	declared = `"tools":[{"functionDeclarations":[{"name":"f"}]}],`
	asJSON   = `"response_format":{"type":"json_schema","json_schema":{"schema":{"z":1,"a":2}}}`
)

func TestSettings(t *testing.T) {
	const sampling = `"temperature":1e-8,"top_p":0.5,"top_k":3`
	for _, tt := range []struct{ name, model, sent, tools, config, dropped string }{
		{name: "cap and stops", sent: `"max_completion_tokens":9,"stop":"END","seed":7`, config: `"maxOutputTokens":9,"stopSequences":["END"],"seed":7`},
		{name: "too many stops", sent: `"stop":["1","2","3","4","5","6"]`, config: `"stopSequences":["1","2","3","4","5"]`, dropped: "stop"},
		{name: "a current model takes no sampling", sent: sampling, dropped: "temperature top_p top_k"},
		{name: "nor does the first without", model: "gemini-3.5-flash-lite", sent: sampling, dropped: "temperature top_p top_k"},
		{name: "nor an alias", model: "models/gemini-flash-latest", sent: sampling, dropped: "temperature top_p top_k"},
		{name: "an older one does", model: "gemini-3.5-flash", sent: sampling, config: `"temperature":1e-8,"topP":0.5,"topK":3`},
		{name: "a long seed and penalties", sent: `"seed":9007199254740993,"frequency_penalty":1,"presence_penalty":1`, dropped: "seed frequency_penalty presence_penalty"},
		{name: "effort", sent: `"reasoning_effort":"xhigh"`, config: `"thinkingConfig":{"thinkingLevel":"HIGH"}`},
		{name: "thinking cannot be turned off", sent: `"reasoning_effort":"none"`, config: `"thinkingConfig":{"thinkingLevel":"LOW"}`, dropped: "reasoning_effort"},
		{name: "a model with no levels", model: "gemma-3-27b-it", sent: `"reasoning_effort":"low"`, dropped: "reasoning_effort"},
		{name: "JSON mode", sent: `"response_format":{"type":"json_object"}`, config: `"responseMimeType":"application/json"`},
		{name: "a schema with tools", sent: tool + `,` + asJSON, tools: declared, config: `"responseMimeType":"application/json","responseJsonSchema":{"z":1,"a":2}`},
		{name: "no call", sent: tool + `,"tool_choice":"none"`, tools: declared + `"toolConfig":{"functionCallingConfig":{"mode":"NONE"}},`},
		{name: "a forced call has no format", sent: tool + `,"tool_choice":{"type":"function","function":{"name":"f"}},"parallel_tool_calls":false,` + asJSON,
			tools: declared + `"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["f"]}},`, dropped: "parallel_tool_calls"},
		{name: "strict", sent: `"tools":[{"type":"function","function":{"name":"f","strict":true}}]`, tools: declared + `"toolConfig":{"functionCallingConfig":{"mode":"VALIDATED"}},`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			call := newCall(t, openai.Chat{}, cmp.Or(tt.model, flash), hi+","+tt.sent)
			checkCall(t, call, ":generateContent", contents+`,`+tt.tools+`"generationConfig":{`+tt.config+`}`, tt.dropped)
		})
	}
}

func TestSchemasKeepTheirMeaning(t *testing.T) {
	const plain = `{"type":"object","properties":{"z":{"type":["string","null"],"enum":["a",null]},"const":{"$ref":"#/$defs/A"},"$schema":{}},` +
		`"additionalProperties":false,"$defs":{"A":{"maximum":12345678901234567890,"default":{"const":1}}}}`
	for sent, want := range map[string]string{
		plain: plain,
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object"}`: `{"type":"object"}`,
		`{"properties":{"a":{"anyOf":[{"const":"x"},{"const":true}]}}}`:              `{"properties":{"a":{"anyOf":[{"enum":["x"]},{"const":true}]}}}`,
		`{"items":{"$ref":"#/$defs/A","description":"d"}}`:                           `{"items":{"description":"d","anyOf":[{"$ref":"#/$defs/A"}]}}`,
	} {
		call := newCall(t, openai.Chat{}, flash, hi+`,"tools":[{"type":"function","function":{"name":"f","description":"d","parameters":`+sent+`}}]`)
		checkCall(t, call, ":generateContent", contents+`,"tools":[{"functionDeclarations":[{"name":"f","description":"d","parametersJsonSchema":`+want+`}]}]`+noConfig, "")
	}
}

func TestOperations(t *testing.T) {
	checkCall(t, newCall(t, openai.Chat{}, flash, hi+`,"stream":true`), ":streamGenerateContent?alt=sse", contents+noConfig, "")
	checkCall(t, newCall(t, anthropic.CountTokens{}, flash, hi+`,"system":"s","thinking":{"type":"adaptive"}`), ":countTokens",
		`"generateContentRequest":{"model":"models/`+flash+`","systemInstruction":{"parts":[{"text":"s"}]},`+contents+`,"generationConfig":{"thinkingConfig":{"includeThoughts":true}}}`, "")
	checkCall(t, newCall(t, openai.Embeddings{}, "e", `"input":"a","dimensions":4`), ":batchEmbedContents",
		`"requests":[{"model":"models/e","content":{"parts":[{"text":"a"}]},"outputDimensionality":4}]`, "")
	providertest.CheckUnsupported(t, codec, newCall(t, openai.Embeddings{}, "e", `"input":["a"`+strings.Repeat(`,"a"`, 100)+`]`), "at most 100")
}

func TestNeitherKeyNorModelCanChangeTheURL(t *testing.T) {
	header := http.Header{}
	if codec.Authorize(header, "k"); header.Get("X-Goog-Api-Key") != "k" {
		t.Errorf("the header is %v", header)
	}
	if got := codec.ProbePath("a/b?c"); got != "/v1beta/models/a%2Fb%3Fc" {
		t.Errorf("the path is %s", got)
	}
}

func TestToolNamesAreChangedOnlyOnTheWayToGemini(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"k8s.get:pods", "2fa", "_2fa", "-x", "get pods", "get/pods", "查詢", strings.Repeat("a", 200)} {
		call := providertest.NewCall(codec, &llm.Request{Tools: []llm.Tool{{Name: name}}}, flash)
		_, rest, _ := strings.Cut(providertest.Encode(t, codec, call).Body, `"name":"`)
		sent, _, _ := strings.Cut(rest, `"`)
		if !validName.MatchString(sent) || seen[sent] || validName.MatchString(name) && sent != name {
			t.Errorf("%s was sent as %s", name, sent)
		}
		seen[sent] = true
		if got := providertest.Decode(codec, call, reply(`{"functionCall":{"name":"`+sent+`"}}`, "STOP")); got.Pieces[0].Name != name {
			t.Errorf("%s came back as %s", name, got.Pieces[0].Name)
		}
	}
}

var validName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$`)

func BenchmarkEncode(b *testing.B) {
	for name, body := range map[string]string{"small": providertest.SmallChat, "32KB": providertest.AgentChat} {
		providertest.BenchmarkEncode(b, codec, name, providertest.NewCall(codec, openaitest.Head(b, openai.Chat{}, body).Request, flash))
	}
}

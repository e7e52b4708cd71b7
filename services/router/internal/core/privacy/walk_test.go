package privacy_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func fromBody(tb testing.TB, body string) *llm.Request {
	tb.Helper()
	doc := new(jsondoc.Doc)
	if err := doc.ParseRequest([]byte(body)); err != nil {
		tb.Fatalf("%v in %s", err, body)
	}
	return &llm.Request{Source: llm.Source{Wire: llm.WireOpenAI, Body: doc.Root(), Messages: doc.Root().Get("messages")}}
}

func everyCharacterEscaped(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		fmt.Fprintf(&escaped, `\u%04x`, r)
	}
	return `"` + escaped.String() + `"`
}

// In each body, § stands for a JSON string.
var places = []struct {
	name, body string
	message    int
}{
	{"system prompt", `{"system":[{"type":"text","text":§}],"messages":[]}`, privacy.Outside},
	{"history", `{"messages":[{"content":"a"},{"role":"assistant","content":§},{"content":"b"}]}`, 1},
	{"speaker's name", `{"messages":[{"name":§,"content":"a"}]}`, 0},
	{"tool description", `{"tools":[{"function":{"name":"f","description":§}}]}`, privacy.Outside},
	{"tool schema", `{"tools":[{"input_schema":{"properties":{"a":{"enum":["x",§]}}}}]}`, privacy.Outside},
	{"call arguments", `{"messages":[{"tool_calls":[{"function":{"arguments":§}}]}]}`, 0},
	{"call input", `{"messages":[{"content":[{"type":"tool_use","input":{"a":[{"b":§}]}}]}]}`, 0},
	{"call id", `{"messages":[{"tool_call_id":§}]}`, 0},
	{"tool result", `{"messages":[{},{},{"content":[{"type":"tool_result","content":[{"type":"text","text":§}]}]}]}`, 2},
	{"thinking", `{"messages":[{"content":[{"type":"thinking","thinking":§}]}]}`, 0},
	{"text document", `{"messages":[{"content":[{"type":"document","source":{"type":"text","data":§}}]}]}`, 0},
	{"stop sequence", `{"stop":[§]}`, privacy.Outside},
	{"unknown field", `{"messages":[{}],"x":{"y":[[§]]}}`, privacy.Outside},
	{"a field's name", `{"metadata":{§:true}}`, privacy.Outside},
	{"schema default", `{"tools":[{"properties":{"a":{"default":§}}}]}`, privacy.Outside},
}

func TestEveryPlaceInABodyIsScanned(t *testing.T) {
	c := newChecker(t, config.Privacy{})
	for text, want := range map[string]privacy.Category{
		"scale the cart to 4":     "",
		expand("{{github_pat}}"):  privacy.Credentials,
		expand("密碼是{{password}}"): privacy.Credentials,
		expand("{{email}}"):       privacy.Personal,
		"see\n" + logLine:         privacy.Logs,
	} {
		quoted := string(jsondoc.Quote(text))
		for _, place := range places {
			for _, written := range []string{
				quoted,
				everyCharacterEscaped(text),
				string(jsondoc.Quote(`{"a":` + everyCharacterEscaped(text) + `}`)),
				`"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"`,
			} {
				v := c.Check(fromBody(t, strings.Replace(place.body, "§", written, 1)), classified)
				if got := keptBy(t, v); got != want || want != "" && v.Findings()[0].Message != place.message {
					t.Errorf("%s as %s: findings %+v, want %q in message %d", written, place.name, v.Findings(), want, place.message)
				}
			}
		}
	}
}

func TestStructureGivesAValueItsMeaning(t *testing.T) {
	c := newChecker(t, config.Privacy{})
	for body, want := range map[string]privacy.Category{
		`{"metadata":{"password":"marmalade"}}`:                                       privacy.Credentials,
		`{"metadata":{"api_keys":[],"api_key":["{{hex_token}}"]}}`:                    privacy.Credentials,
		`{"env":[{"value":"marmalade","name":"DB_PASSWORD"}]}`:                        privacy.Credentials,
		`{"tools":[{"properties":{"password":{"default":"marmalade"}}}]}`:             privacy.Credentials,
		`{"tools":[{"properties":{"password":{"type":"string","title":"Login"}}}]}`:   "",
		`{"metadata":{"card":{{card}}}}`:                                              privacy.Personal,
		`{"seed":1773303262118,"max_tokens":128000}`:                                  "",
		`{"note":"{{blob}}"}`:                                                         privacy.Attachments,
		`{"messages":[{"content":[{"type":"thinking","signature":"{{blob}}"}]}]}`:     "",
		`{"messages":[{"content":[{"type":"redacted_thinking","data":"{{blob}}"}]}]}`: "",
		`{"messages":[{"tool_call_id":"{{opaque_token}}"}]}`:                          "",
		`{"input":[{"type":"reasoning","encrypted_content":"{{blob}}"}]}`:             "",
	} {
		if got := keptBy(t, c.Check(fromBody(t, expand(body)), classified)); got != want {
			t.Errorf("%s: kept by %q, want %q", body, got, want)
		}
	}
}

func TestArgumentsThatAreObjectsAreReadWhole(t *testing.T) {
	const manifest = `{"kind":"Secret","data":{"motto":"c2hvcA=="}}`
	req := fromBody(t, `{"messages":[{"content":[{"type":"tool_use","input":`+manifest+`}]}]}`)
	req.Source.Wire, req.Messages = llm.WireAnthropic, saying(llm.Part{Kind: llm.PartToolCall, Arguments: []byte(manifest)}).Messages
	if got := keptBy(t, newChecker(t, config.Privacy{}).Check(req, classified)); got != privacy.Credentials {
		t.Errorf("kept by %q", got)
	}
}

func TestEveryFieldOfTheNeutralFormIsScanned(t *testing.T) {
	secret := expand("{{github_pat}}")
	text, raw := jsondoc.Quote(secret), []byte(`{"a":"`+secret+`"}`)
	withHeader := fromBody(t, `{}`)
	withHeader.Source.Header = http.Header{"Anthropic-Beta": {secret}}
	c := newChecker(t, config.Privacy{AllowCloud: config.Releasable})
	for name, req := range map[string]*llm.Request{
		"text":             saying(llm.Part{Text: text}),
		"signature":        saying(llm.Part{Kind: llm.PartThinking, Signature: text}),
		"call name":        saying(llm.Part{Kind: llm.PartToolCall, Name: secret}),
		"call id":          saying(llm.Part{Kind: llm.PartToolCall, ID: secret}),
		"arguments":        saying(llm.Part{Kind: llm.PartToolCall, Arguments: raw}),
		"result":           saying(llm.Part{Kind: llm.PartToolResult, Result: []llm.Part{{Text: text}}}),
		"file name":        saying(llm.Part{Kind: llm.PartFile, Media: &llm.Media{Name: text}}),
		"tool name":        {Tools: []llm.Tool{{Name: secret}}},
		"tool description": {Tools: []llm.Tool{{Description: text}}},
		"tool schema":      {Tools: []llm.Tool{{Schema: raw}}},
		"tool choice":      {ToolChoice: llm.ToolChoice{Name: secret}},
		"format schema":    {Format: llm.Format{Schema: raw}},
		"format name":      {Format: llm.Format{Name: secret}},
		"stop":             {Stop: []jsondoc.Text{text}},
		"header":           withHeader,
	} {
		if got := keptBy(t, c.Check(req, classified)); got != privacy.Credentials {
			t.Errorf("%s: kept by %q", name, got)
		}
		if !privacy.Contains(req, []byte(secret)) || privacy.Contains(req, []byte(secret+"x")) {
			t.Errorf("%s: Contains is wrong", name)
		}
	}
}

func FuzzBody(f *testing.F) {
	for _, place := range places {
		f.Add(strings.Replace(place.body, "§", `"a\u00e9"`, 1))
	}
	c, secret := newChecker(f, config.Privacy{AllowCloud: config.Releasable}), expand("{{github_pat}}")
	f.Fuzz(func(t *testing.T, value string) {
		body := `{"a":` + value + `,"z":"` + secret + `"}`
		if new(jsondoc.Doc).ParseRequest([]byte(body)) != nil {
			t.Skip()
		}
		if got := keptBy(t, c.Check(fromBody(t, body), classified)); got == "" || got == privacy.Unchecked {
			t.Errorf("kept by %q", got)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	c, answers := newChecker(b, config.Privacy{}), sensitivetest.Answers("en")
	for _, size := range []int{300, 32 << 10} {
		body := `{"model":"auto","messages":[{"role":"system","content":"Be brief."}`
		for i := 0; len(body) < size; i++ {
			body += `,{"role":"user","content":` + string(jsondoc.Quote(expand(answers[i%len(answers)]))) + `}`
		}
		req := fromBody(b, body+"]}")
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			c.Check(req, classified) // builds the automata that this text needs
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				if v := c.Check(req, classified); v.LocalOnly() {
					b.Fatal(v.String())
				}
			}
		})
	}
}

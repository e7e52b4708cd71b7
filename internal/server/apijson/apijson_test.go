package apijson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/signalbox-router/signalbox/gen/openapi"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

func TestMarshal(t *testing.T) {
	attempt := &tokensv1.Attempt{
		RequestId: "123", Model: "a \"b\" 模型\n", Latency: &durationpb.Duration{Seconds: 2},
		Tokens: &tokensv1.TokenCounts{Input: 1 << 40}, Charge: &tokensv1.Charge{SavingNanoUsd: -7},
	}
	got, err := apijson.Marshal(attempt)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"request_id":"123","number":0,`, `"input":1099511627776,`, `"saving_nano_usd":-7`,
		`"latency":"2s"`, `"allow_cloud":[]`, `"local":false`, `"model":"a \"b\" 模型\n"`,
	} {
		if !strings.Contains(string(got), want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestUnmarshalNamesTheFault(t *testing.T) {
	for body, want := range map[string]string{
		" \n":                          "the body is empty",
		`{"prompt": "hi"`:              "ends too soon",
		`{"prompt" "hi"}`:              "not valid JSON at line 1",
		`[]`:                           "one JSON object",
		`null`:                         "one JSON object",
		`{"prompt": 5}`:                "prompt: ",
		`{"promt": "hi"}`:              "promt: unknown field",
		`{"max_tokens": 1e99}`:         "max_tokens: ",
		`{"stop": "x"}`:                "stop: has the wrong type",
		`{"model":"a","model":"b"}`:    "model: duplicate",
		"{\"prompt\": \"\xff\"}":       "UTF-8",
		`{"context": {"metrics": {}}}`: "context.metrics",

		"{\"prompt\": \"日本語\", \"messages\": [{},\n {\"role\": []}]}": "messages[1].role: ",
		`{"` + strings.Repeat("x", 5000) + `": 1}`:                    "xxx",
		strings.Repeat(`{"messages":[`, 50_000):                       "messages[0].messages",

		`{"max_token": 5}`:                             `did you mean "max_tokens"?`,
		`{"limits": {}}`:                               "use one of prompt, messages, context",
		`{"reasoning_effort": "most"}`:                 `reasoning_effort: "most" is not known; use one of none, `,
		`{"reasoning_effort": "low", "prompt": {}}`:    "prompt: ",
		`{"reasoning_effort": "low"} {}`:               "one JSON object",
		`{"json": {"schema": {}, "schema": {"a": 1}}}`: "json.schema: duplicate",
	} {
		err := apijson.Unmarshal([]byte(body), new(routerv1.GenerateRequest))
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.60q: got %.600v, want a short error with %q", body, err, want)
		}
	}
}

func TestHalfASurrogatePairIsReplaced(t *testing.T) {
	for body, want := range map[string]string{
		`{"prompt": "\ud83d"}`:                      "\uFFFD",
		`{"prompt": "cut \uD83D", "model": "auto"}`: "cut \uFFFD",
		`{"prompt": "\ude00 \ud83d\ude00 \\ud83d"}`: "\uFFFD 😀 \\ud83d",
	} {
		for _, read := range []func([]byte, proto.Message) error{apijson.Unmarshal, apijson.UnmarshalForeign} {
			got := new(routerv1.GenerateRequest)
			if err := read([]byte(body), got); err != nil || got.GetPrompt() != want {
				t.Errorf("%s: got %q, %v", body, got.GetPrompt(), err)
			}
		}
	}
}

func TestADurationThatIsTooLongIsCalledThat(t *testing.T) {
	for _, ttl := range []string{`"200000d"`, `"3000000h"`, `99999999999`} {
		err := apijson.Unmarshal([]byte(`{"ttl": `+ttl+`}`), new(tokensv1.CreateKeyRequest))
		if err == nil || err.Error() != "ttl: is longer than the limit of 292 years" {
			t.Errorf("%s: got %v", ttl, err)
		}
	}
}

func TestASettingIsNotCalledABody(t *testing.T) {
	if err := apijson.UnmarshalSetting("{", new(routerv1.GenerateRequest)); err == nil || err.Error() != "is not valid JSON: it ends too soon" {
		t.Errorf("got %v", err)
	}
}

func TestOpenAPIDescribesIntegersAsNumbers(t *testing.T) {
	var document struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Type, Format string }
		}
	}
	if err := json.Unmarshal(apijson.OpenAPI(openapi.Document), &document); err != nil {
		t.Fatal(err)
	}
	found := 0
	for message, definition := range document.Definitions {
		for name, property := range definition.Properties {
			if property.Format != "int64" {
				continue
			}
			if found++; property.Type != "integer" {
				t.Errorf("%s.%s has the type %q", message, name, property.Type)
			}
		}
	}
	if found == 0 {
		t.Error("the document has no 64-bit field")
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("\uFEFF" + `{"prompt":"請問\u0000","seed":"-9007199254740993","context":{"severity":"HIGH"},"stop":["a"],"temperature":"NaN"}`)
	f.Add(`{"messages":[{"role":5}],"x":`)
	f.Fuzz(func(t *testing.T, body string) {
		var in, out routerv1.GenerateRequest
		if apijson.Unmarshal([]byte(body), &in) != nil {
			return
		}
		written, err := apijson.Marshal(&in)
		if err != nil || !json.Valid(written) {
			t.Fatalf("Marshal = %s, %v", written, err)
		}
		if err := apijson.Unmarshal(written, &out); err != nil || !proto.Equal(&in, &out) {
			t.Fatalf("%s was read back as %v, %v", written, &out, err)
		}
	})
}

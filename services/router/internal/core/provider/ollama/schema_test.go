package ollama_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// send returns a schema as Ollama gets it, and the description of its tool.
func send(tb testing.TB, schema string) (sent, description string) {
	tb.Helper()
	req := &llm.Request{Tools: []llm.Tool{{Name: "f", Schema: []byte(schema)}}}
	var body struct {
		Tools []struct {
			Function struct {
				Description string
				Parameters  jsontext.Value
			}
		}
	}
	if err := json.Unmarshal([]byte(providertest.Encode(tb, codec, providertest.NewCall(codec, req, "m")).Body), &body, json.MatchCaseInsensitiveNames(true), lenient); err != nil {
		tb.Fatal(err)
	}
	return string(body.Tools[0].Function.Parameters), body.Tools[0].Function.Description
}

func object(properties, rest string) string {
	return `{"type":"object","properties":{` + properties + `}` + rest + `}`
}

const node = `,"$defs":{"N":{"type":"object","properties":{"next":{"$ref":"#/$defs/N"}}}}`

var schemas = []struct{ name, schema, want, description string }{
	{name: "a plain one keeps its bytes",
		schema: object(`"z":{"type":["string","null"],"enum":["a",null,12345678901234567890]},"$ref":{"type":"string"}`, `,"required":["z"],"additionalProperties":false`)},
	{name: "a reference is inlined, under its own description",
		schema: object(`"a":{"$ref":"#/$defs/A","description":"Own."},"b":{"items":{"$ref":"#/definitions/a~1b%20c"}}`,
			`,"$defs":{"A":{"type":"string","description":"Shared."}},"definitions":{"a/b c":{"$ref":"#/$defs/A"}}`),
		want: object(`"a":{"description":"Own.","type":"string"},"b":{"items":{"type":"string","description":"Shared."}}`, ``)},
	{name: "a reference into a list",
		schema: object(`"a":{"anyOf":[{"type":"string"}]},"b":{"$ref":"#/properties/a/anyOf/0"}`, ``),
		want:   object(`"a":{"anyOf":[{"type":"string"}]},"b":{"type":"string"}`, ``)},
	{name: "allOf adds up",
		schema: `{"allOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"a":{"type":"null"},"b":{}},"required":["b","a"]}]}`,
		want:   object(`"a":{},"b":{}`, `,"required":["a","b"]`)},
	{name: "oneOf and const get names that Ollama keeps",
		schema: object(`"a":{"oneOf":[{"const":"x"},{"type":"null"}]}`, ``), want: object(`"a":{"anyOf":[{"enum":["x"]},{"type":"null"}]}`, ``)},
	{name: "bounds are repeated in words",
		schema: object(`"a":{"description":"Size.","minimum":1,"default":2},"b":{"pattern":"^\\d"}`, ``),
		want:   object(`"a":{"description":"Size. (minimum: 1, default: 2)","minimum":1,"default":2},"b":{"pattern":"^\\d","description":"(pattern: \"^\\\\d\")"}`, ``)},
	{name: "a cycle stops, and keeps its definition",
		schema: object(`"n":{"$ref":"#/$defs/N"}`, node),
		want:   object(`"n":`+object(`"next":{"type":"object","$ref":"#/$defs/N","description":"($ref: \"#/$defs/N\")"}`, ``), node)},
	{name: "a remote reference is only named",
		schema: object(`"a":{"$ref":"https://example.com/a"}`, ``),
		want:   object(`"a":{"$ref":"https://example.com/a","description":"($ref: \"https://example.com/a\")"}`, ``)},
	{name: "what Ollama would answer 400 to",
		schema: `{"type":["object","null"],"properties":{"a":true,"b":{"type":"string","required":true,"description":7}}}`,
		want:   object(`"a":{},"b":{"type":"string"}`, ``)},
	{name: "alternatives at the top go to the tool's description",
		schema: object(``, `,"anyOf":[{"required":["a"]}]`), want: object(``, ``), description: `(anyOf: [{"required":["a"]}])`},
}

func TestSchemasKeepTheirMeaning(t *testing.T) {
	for _, tt := range schemas {
		t.Run(tt.name, func(t *testing.T) {
			if tt.want == "" {
				tt.want = tt.schema
			}
			if got, description := send(t, tt.schema); got != tt.want || description != tt.description {
				t.Errorf("got  %s, %q\nwant %s, %q", got, description, tt.want, tt.description)
			}
		})
	}
}

func TestInliningStaysLinear(t *testing.T) {
	for name, doubling := range map[string]string{"properties": `{"properties":{"a":%[1]s,"b":%[1]s}}`, "allOf": `{"allOf":[%[1]s,%[1]s]}`} {
		var defs []string
		for i := range 5000 {
			defs = append(defs, fmt.Sprintf(`"%d":`, i)+fmt.Sprintf(doubling, fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i+1)))
		}
		schema := object(`"a":{"$ref":"#/$defs/0"}`, `,"$defs":{`+strings.Join(defs, ",")+`}`)
		if got, _ := send(t, schema); len(got) > 20*len(schema) {
			t.Errorf("%s: %d bytes became %d", name, len(schema), len(got))
		}
	}
}

func TestADefinitionThatIsUsedOftenIsInlinedEachTime(t *testing.T) {
	var properties []string
	for i := range 40 {
		properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":"#/$defs/A"}`, i))
	}
	long := strings.Repeat("x", 300)
	if got, _ := send(t, object(strings.Join(properties, ","), `,"$defs":{"A":{"description":"`+long+`"}}`)); strings.Count(got, long) != 40 {
		t.Errorf("got %s", got)
	}
}

// A property is what Ollama unmarshals one into, and so what it must be able to read.
type property struct {
	AnyOf       []property          `json:"anyOf"`
	Description string              `json:"description"`
	Enum        []jsontext.Value    `json:"enum"`
	Properties  map[string]property `json:"properties"`
	Required    []string            `json:"required"`
}

func FuzzSchema(f *testing.F) {
	for _, tt := range schemas {
		f.Add(tt.schema)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		if new(jsondoc.Doc).ParseRequest([]byte(schema)) != nil {
			return
		}
		got, _ := send(t, schema)
		if err := json.Unmarshal([]byte(got), new(property), lenient); err != nil {
			t.Fatalf("Ollama would reject %s: %v", got, err)
		}
		if len(got) > 100*len(schema)+100 {
			t.Fatalf("%d bytes became %d", len(schema), len(got))
		}
	})
}

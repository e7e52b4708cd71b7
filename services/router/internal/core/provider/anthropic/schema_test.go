package anthropic

import (
	"strings"
	"testing"

	"github.com/go-faster/jx"
)

var closings = []struct{ name, schema, want, loosened string }{
	{
		"nested objects close, in order",
		`{"$schema":"x","type":"object","properties":{"z":{"$ref":"#/$defs/p"},"a":{"type":["string","null"]}},"$defs":{"p":{"properties":{"n":{"const":1}}}}}`,
		`{"type":"object","properties":{"z":{"$ref":"#/$defs/p"},"a":{"type":["string","null"]}},` +
			`"$defs":{"p":{"properties":{"n":{"const":1}},"type":"object","additionalProperties":false}},"additionalProperties":false}`, "",
	},
	{"a bound is described", `{"type":"integer","minimum":1,"description":"Pods."}`, `{"type":"integer","description":"Pods. (minimum: 1)"}`, "minimum"},
	{"null in an enum", `{"type":["string","null"],"enum":["a",null]}`, `{"enum":["a",null]}`, ""},
	{"oneOf", `{"oneOf":[{"type":"string"},{"type":"null"}]}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`, ""},
	{"a map cannot close", `{"type":"object","additionalProperties":{"type":"string"}}`, "", ""},
	{"nor any object", `{"type":"object"}`, "", ""},
	{"nor a tree", `{"type":"object","properties":{"child":{"$ref":"#"}}}`, "", ""},
}

func TestCloseSchema(t *testing.T) {
	for _, tt := range closings {
		if got, loosened := closeSchema([]byte(tt.schema)); string(got) != tt.want || strings.Join(loosened, " ") != tt.loosened {
			t.Errorf("%s:\ngot  %s, loosening %q\nwant %s, loosening %q", tt.name, got, loosened, tt.want, tt.loosened)
		}
	}
}

func TestAToolsSchemaBecomesOneObject(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties": {"b":1,"a":2},"type": "object"}`: `{"properties": {"b":1,"a":2},"type": "object"}`,
		`{}`:                             `{"type":"object","properties":{}}`,
		`{"anyOf":[{"required":["a"]}]}`: `{"type":"object","description":"(anyOf: [{\"required\":[\"a\"]}])"}`,
	} {
		if got, _ := objectSchema([]byte(schema)); string(got) != want {
			t.Errorf("%s became %s, want %s", schema, got, want)
		}
	}
}

func FuzzSchema(f *testing.F) {
	for _, tt := range closings {
		f.Add([]byte(tt.schema))
	}
	f.Fuzz(func(t *testing.T, schema []byte) {
		if !jx.Valid(schema) {
			return
		}
		if closed, _ := closeSchema(schema); closed != nil && !jx.Valid(closed) {
			t.Errorf("closed as %s", closed)
		}
		if object, _ := objectSchema(schema); !jx.Valid(object) {
			t.Errorf("as a tool's, it is %s", object)
		}
	})
}

func TestModelOf(t *testing.T) {
	for id, want := range map[string]int{
		"claude-sonnet-5-5": 55, "claude-haiku-4-5-20251001": 45, "claude-sonnet-4-20250514": 40,
		"claude-3-7-sonnet-latest": 37, "us.anthropic.claude-opus-4-1-v1:0": 41,
	} {
		if got := modelOf(id).version; got != want {
			t.Errorf("%s is version %d, want %d", id, got, want)
		}
	}
	if modelOf("house-model").classic() {
		t.Error("an unknown model is sent what the newest would reject")
	}
}

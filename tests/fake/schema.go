package fake

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A schema is the part of JSON Schema that the fakes act on. Rest has the
// keywords that they only accept or refuse.
type schema struct {
	Ref         string             `json:"$ref"`
	Defs        map[string]*schema `json:"$defs"`
	Definitions map[string]*schema `json:"definitions"`
	Type        stringOr[string]   `json:"type"`
	Const       jsontext.Value     `json:"const"`
	Enum        []jsontext.Value   `json:"enum"`
	Properties  map[string]*schema `json:"properties"`
	Required    []string           `json:"required"`
	Additional  jsontext.Value     `json:"additionalProperties"`
	Items       *schema            `json:"items"`
	AnyOf       []*schema          `json:"anyOf"`
	OneOf       []*schema          `json:"oneOf"`
	AllOf       []*schema          `json:"allOf"`
	Rest        rest               `json:",embed"`
}

// parseSchema reads as much as it can: a schema that uses more of the language
// than this, such as a boolean in place of an object, is still a valid one.
func parseSchema(raw []byte) *schema {
	s := new(schema)
	_ = decode(raw, s)
	return s
}

// is reports whether the schema allows the type. Gemini spells types in capitals.
func (s *schema) is(name string) bool {
	return slices.ContainsFunc(list(s.Type), func(t string) bool { return strings.EqualFold(t, name) })
}

// firstComplaint returns what check says of the first schema or subschema that it faults.
func (s *schema) firstComplaint(check func(*schema) string) string {
	if s == nil {
		return ""
	}
	if complaint := check(s); complaint != "" {
		return complaint
	}
	children := slices.Concat([]*schema{s.Items}, s.AnyOf, s.OneOf, s.AllOf)
	for _, named := range []map[string]*schema{s.Properties, s.Defs, s.Definitions} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			children = append(children, named[name])
		}
	}
	for _, child := range children {
		if complaint := child.firstComplaint(check); complaint != "" {
			return complaint
		}
	}
	return ""
}

func (s *schema) isOpenObject() bool { return s.is("object") && string(s.Additional) != "false" }

// example returns a JSON value that fits the schema, patterns and formats aside.
func example(raw []byte) string {
	root := parseSchema(raw)
	return root.example(root, 0)
}

// Past shallow an example leaves out what is optional, so that recursive schemas end.
const shallow, deepest = 6, 32

func (s *schema) example(root *schema, depth int) string {
	if s == nil || depth > deepest {
		return "null"
	}
	branches := slices.Concat(s.AnyOf, s.OneOf, s.AllOf)
	switch {
	case s.Ref != "":
		return root.resolve(s.Ref).example(root, depth+1)
	case s.Const != nil:
		return string(s.Const)
	case len(s.Enum) > 0:
		return string(s.Enum[0])
	case len(branches) > 0 && depth > shallow:
		return branches[len(branches)-1].example(root, depth+1)
	case len(branches) > 0:
		return branches[0].example(root, depth+1)
	case s.is("string"):
		text := "example" + strings.Repeat("x", int(s.bound("minLength", 0)))
		return quote(text[:min(len(text), int(s.bound("maxLength", 1e6)))])
	case s.is("integer"), s.is("number"):
		return strconv.FormatFloat(min(max(1, s.bound("minimum", 1)), s.bound("maximum", 1e15)), 'f', -1, 64)
	case s.is("boolean"):
		return "true"
	case s.is("array"):
		usual := 1.0
		if depth > shallow {
			usual = 0
		}
		items := make([]int, int(min(s.bound("minItems", usual), s.bound("maxItems", 1e6))))
		return array(items, func(int) string { return s.Items.example(root, depth+1) })
	case s.is("null") && (!s.is("object") || depth > shallow):
		return "null"
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if depth <= shallow || slices.Contains(s.Required, name) {
			members = append(members, quote(name)+":"+s.Properties[name].example(root, depth+1))
		}
	}
	return object(members...)
}

func (s *schema) resolve(ref string) *schema {
	if name, ok := strings.CutPrefix(ref, "#/$defs/"); ok {
		return s.Defs[name]
	}
	if name, ok := strings.CutPrefix(ref, "#/definitions/"); ok {
		return s.Definitions[name]
	}
	return s
}

func (s *schema) bound(keyword string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(string(s.Rest[keyword]), 64); err == nil {
		return n
	}
	return otherwise
}

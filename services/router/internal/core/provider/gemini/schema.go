package gemini

import (
	"bytes"
	"slices"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// fitSchema changes the little of JSON Schema that Gemini does not take, and keeps
// the meaning: $schema goes, const becomes an enum of one, and a $ref, which may have
// no keywords beside it, moves into an anyOf of one.
func fitSchema(schema []byte) []byte {
	var doc jsondoc.Doc
	if bytes.IndexByte(schema, '$') < 0 && !bytes.Contains(schema, []byte(`const"`)) || doc.Parse(schema) != nil {
		return schema
	}
	var patch jsondoc.Patch
	if fit(&patch, doc.Root()); patch.Empty() {
		return schema
	}
	var e jx.Encoder
	patch.Encode(&e, doc.Root())
	return e.Bytes()
}

func fit(patch *jsondoc.Patch, schema jsondoc.Value) {
	if schema.Kind() == jsondoc.Array {
		for _, one := range schema.Items() {
			fit(patch, one)
		}
		return
	}
	crowded := false
	for keyword, value := range schema.Members() {
		crowded = crowded || !bytes.HasPrefix(keyword, []byte("$"))
		switch string(keyword) {
		case "$schema":
			patch.Remove(value)
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
			fit(patch, value)
		case "properties", "$defs", "definitions":
			for _, named := range value.Members() {
				fit(patch, named)
			}
		}
	}
	// Gemini's enum holds only strings and numbers.
	if only := schema.Get("const"); only.Kind() == jsondoc.String || only.Kind() == jsondoc.Number {
		patch.Remove(only)
		patch.Set(schema, "enum", slices.Concat([]byte("["), only.Raw(), []byte("]")))
	}
	if ref := schema.Get("$ref"); ref.Present() && crowded && !schema.Get("anyOf").Exists() {
		patch.Remove(ref)
		patch.Set(schema, "anyOf", slices.Concat([]byte(`[{"$ref":`), ref.Raw(), []byte("}]")))
	}
}

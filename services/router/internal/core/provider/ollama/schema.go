package ollama

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Ollama reads a tool's schema into a struct. Of a property it keeps only type,
// description, enum, items, anyOf, properties and required, and it answers 400 when
// one of those has another type than it expects. So references and allOf are merged
// in, oneOf and const get the names that it knows, and the other constraints are
// repeated in the description. Everything stays in the caller's order.

var docs = sync.Pool{New: func() any { return new(jsondoc.Doc) }}

// writeParameters is [writeSchema] for a schema that is still bytes, or absent.
func writeParameters(e *jx.Encoder, schema []byte) provider.Notes {
	doc := docs.Get().(*jsondoc.Doc)
	defer docs.Put(doc)
	if schema == nil || doc.Parse(schema) != nil {
		e.RawStr(`{"type":"object","properties":{}}`)
		return provider.Notes{}
	}
	return writeSchema(e, doc.Root())
}

// writeSchema writes a tool's parameters so that Ollama keeps their meaning. It
// returns the constraints at the top, which only the tool's description can hold.
func writeSchema(e *jx.Encoder, root jsondoc.Value) provider.Notes {
	s := schemaWriter{e: e, refs: newRefs(root)}
	var buf [8]member
	members := s.gather(buf[:0], root)
	var notes provider.Notes
	e.ObjStart()
	if !slices.ContainsFunc(members, func(m member) bool { return m.is("type") }) {
		s.raw("type", []byte(`"object"`))
	}
	for i, m := range members {
		switch name := string(m.name); name {
		case "type":
			s.raw(name, []byte(`"object"`))
		case "anyOf", "oneOf", "enum", "const":
			s.note(&notes, m)
		default:
			if constrains(m) {
				s.note(&notes, m)
			}
			s.member(members, i)
		}
	}
	if s.refs.needed {
		s.definitions(root)
	}
	e.ObjEnd()
	return notes
}

type schemaWriter struct {
	e    *jx.Encoder
	refs refs
}

func (s *schemaWriter) raw(name string, value []byte) {
	s.e.FieldStart(name)
	s.e.Raw(value)
}

func (s *schemaWriter) note(notes *provider.Notes, m member) {
	notes.Add(string(m.name), m.value)
	s.refs.needed = s.refs.needed || bytes.Contains(m.value.Raw(), []byte(`"$ref"`))
}

// definitions keeps what the references that were not inlined point to.
func (s *schemaWriter) definitions(root jsondoc.Value) {
	for name, value := range root.Members() {
		if isDefinitions(name) {
			s.raw(string(name), value.Raw())
		}
	}
}

// schema writes one that is not the top.
func (s *schemaWriter) schema(v jsondoc.Value) {
	defer s.refs.leave(s.refs.depth())
	var buf [8]member
	members := s.gather(buf[:0], v)
	var notes provider.Notes
	for _, m := range members {
		if constrains(m) {
			s.note(&notes, m)
		}
	}
	described := notes.Empty()
	s.e.ObjStart()
	for i, m := range members {
		if m.is("description") && !described {
			s.raw("description", notes.After(m.value.Text()))
			described = true
		} else {
			s.member(members, i)
		}
	}
	if !described {
		s.raw("description", notes.After(nil))
	}
	s.e.ObjEnd()
}

func (s *schemaWriter) member(members []member, i int) {
	has := func(name string) bool {
		return slices.ContainsFunc(members, func(m member) bool { return m.is(name) })
	}
	switch m := members[i]; {
	case m.is("properties"):
		s.properties(m.all())
	case m.is("required") && m.more != nil:
		s.required(m.all())
	case m.is("items") && m.value.Kind() == jsondoc.Object:
		s.e.FieldStart("items")
		s.schema(m.value)
	case m.is("anyOf"), m.is("oneOf") && !has("anyOf"):
		s.list("anyOf", m.value)
	case m.is("items") && m.value.Kind() == jsondoc.Array:
		s.list("items", m.value)
	case m.is("const") && !has("enum"):
		s.raw("enum", slices.Concat([]byte("["), m.value.Raw(), []byte("]")))
	default:
		s.raw(string(m.name), m.value.Raw())
	}
}

func (s *schemaWriter) list(name string, schemas jsondoc.Value) {
	s.e.FieldStart(name)
	s.e.ArrStart()
	for _, schema := range schemas.Items() {
		s.schema(schema)
	}
	s.e.ArrEnd()
}

func (s *schemaWriter) properties(objects []jsondoc.Value) {
	seen := make(map[string]bool)
	s.e.FieldStart("properties")
	s.e.ObjStart()
	for _, object := range objects {
		for name, schema := range object.Members() {
			if len(objects) > 1 {
				if seen[string(name)] {
					continue
				}
				seen[string(name)] = true
			}
			s.e.FieldStart(string(name))
			s.schema(schema)
		}
	}
	s.e.ObjEnd()
}

func (s *schemaWriter) required(lists []jsondoc.Value) {
	seen := make(map[string]bool)
	s.e.FieldStart("required")
	s.e.ArrStart()
	for _, list := range lists {
		for _, name := range list.Items() {
			if plain := name.Str(); !seen[plain] {
				seen[plain] = true
				s.e.Raw(name.Raw())
			}
		}
	}
	s.e.ArrEnd()
}

// constrains reports whether a keyword tells the model something that Ollama discards.
func constrains(m member) bool {
	switch string(m.name) {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
		"pattern", "format", "default", "nullable", "minItems", "maxItems", "uniqueItems", "prefixItems", "contains",
		"minProperties", "maxProperties", "patternProperties", "propertyNames", "dependentRequired",
		"not", "if", "then", "else", "$ref":
		return true
	case "additionalProperties":
		return m.value.Kind() == jsondoc.Object
	}
	return false
}

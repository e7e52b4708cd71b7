package ollama

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A member is one keyword of a schema, merged with those that it refers to.
type member struct {
	name  []byte
	value jsondoc.Value
	// more holds the other values of properties or required, which add up.
	more []jsondoc.Value
}

func (m member) is(name string) bool { return string(m.name) == name }

func (m member) all() []jsondoc.Value { return append([]jsondoc.Value{m.value}, m.more...) }

// gather adds a schema's keywords to members, and then those that its $ref and allOf
// bring. The first to give a keyword decides it.
func (s *schemaWriter) gather(members []member, schema jsondoc.Value) []member {
	if schema.Kind() != jsondoc.Object {
		return members
	}
	var ref, all jsondoc.Value
	for name, value := range schema.Members() {
		switch {
		case string(name) == "$ref":
			ref = value
		case string(name) == "allOf" && value.Kind() == jsondoc.Array:
			all = value
		case !isDefinitions(name) && readable(name, value):
			members = add(members, member{name: name, value: value})
		}
	}
	if ref.Kind() == jsondoc.String {
		target, entered := s.refs.enter(ref.Str())
		if entered {
			members = s.gather(members, target)
		} else {
			members = s.refs.mention(members, ref, target)
		}
	}
	for _, part := range all.Items() {
		members = s.gather(members, part)
	}
	return members
}

func add(members []member, m member) []member {
	// JSON Schema has fewer keywords than this, and the bound keeps merging linear.
	const most = 64
	i := slices.IndexFunc(members, func(earlier member) bool { return earlier.is(string(m.name)) })
	switch {
	case i < 0 && (len(members) < most || expectedKinds[string(m.name)] != jsondoc.Null):
		return append(members, m)
	case i >= 0 && (m.is("properties") || m.is("required")):
		members[i].more = append(members[i].more, m.value)
	}
	return members
}

func isDefinitions(name []byte) bool {
	return string(name) == "$defs" || string(name) == "definitions"
}

var expectedKinds = map[string]jsondoc.Kind{
	"type": jsondoc.String, "description": jsondoc.String, "properties": jsondoc.Object,
	"required": jsondoc.Array, "enum": jsondoc.Array, "anyOf": jsondoc.Array, "oneOf": jsondoc.Array,
}

// readable is false for a keyword that Ollama would reject the whole request for,
// such as an old draft's "required": true.
func readable(name []byte, value jsondoc.Value) bool {
	if value.Kind() == jsondoc.Array && (string(name) == "type" || string(name) == "required") {
		for _, item := range value.Items() {
			if item.Kind() != jsondoc.String {
				return false
			}
		}
		return true
	}
	kind, checked := expectedKinds[string(name)]
	return !checked || value.Kind() == kind
}

// refs follows the references within one schema.
type refs struct {
	root jsondoc.Value
	// open is the targets that are being inlined, to which a reference is a cycle.
	open []jsondoc.Value
	// allowance is how many more bytes may be inlined. A few definitions that each
	// use the next one twice would otherwise fill any memory.
	allowance int
	// needed means that a reference was left as it is.
	needed   bool
	children map[jsondoc.Value]map[string]jsondoc.Value
}

const (
	mostGrowth  = 10
	deepestRefs = 32
)

func newRefs(root jsondoc.Value) refs {
	return refs{root: root, allowance: mostGrowth * len(root.Raw())}
}

// enter returns a reference's target, and whether to inline it.
func (r *refs) enter(ref string) (target jsondoc.Value, entered bool) {
	target = r.resolve(ref)
	size := len(target.Raw())
	if size == 0 || size > r.allowance || target == r.root || len(r.open) == deepestRefs || slices.Contains(r.open, target) {
		return target, false
	}
	r.open, r.allowance = append(r.open, target), r.allowance-size
	return target, true
}

func (r *refs) depth() int { return len(r.open) }

func (r *refs) leave(depth int) { r.open = r.open[:depth] }

// mention keeps a reference that cannot be inlined, and gives it its target's type.
func (r *refs) mention(members []member, ref, target jsondoc.Value) []member {
	const longestType = len(`"integer"`)
	r.needed = true
	if kind := r.child(target, "type"); kind.Kind() == jsondoc.String && len(kind.Raw()) <= longestType {
		members = add(members, member{name: []byte("type"), value: kind})
	}
	return add(members, member{name: []byte("$ref"), value: ref})
}

// resolve follows a JSON pointer into the schema itself. Nothing is ever fetched.
func (r *refs) resolve(ref string) jsondoc.Value {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil || !jsontext.Pointer(pointer).IsValid() {
		return jsondoc.Value{}
	}
	at := r.root
	for step := range jsontext.Pointer(pointer).Tokens() {
		at = r.child(at, step)
	}
	return at
}

// child looks a name up in an index, so that many definitions cost linear time.
func (r *refs) child(parent jsondoc.Value, name string) jsondoc.Value {
	index, built := r.children[parent]
	if built {
		return index[name]
	}
	index = make(map[string]jsondoc.Value)
	switch parent.Kind() {
	case jsondoc.Object:
		for name, value := range parent.Members() {
			index[string(name)] = value
		}
	case jsondoc.Array:
		for i, value := range parent.Items() {
			index[strconv.Itoa(i)] = value
		}
	}
	if r.children == nil {
		r.children = make(map[jsondoc.Value]map[string]jsondoc.Value)
	}
	r.children[parent] = index
	return index[name]
}

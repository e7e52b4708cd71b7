package anthropic

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// notes also keeps the keywords, which are reported as dropped.
type notes struct {
	provider.Notes
	keywords []string
}

func (n *notes) add(keyword string, value jsondoc.Value) {
	n.Add(keyword, value)
	n.keywords = append(n.keywords, keyword)
}

// after returns the schema's description with the notes added.
func (n *notes) after(schema jsondoc.Value) jsondoc.Text {
	if own := schema.Get("description"); own.Kind() == jsondoc.String {
		return n.After(own.Text())
	}
	return n.After(nil)
}

// objectSchema returns a tool's schema as Claude needs it, an object with no
// alternatives at its top, and the keywords that went into the description.
func objectSchema(raw []byte) (schema []byte, described []string) {
	if isPlainObject(raw) {
		return raw, nil
	}
	var doc jsondoc.Doc
	if doc.Parse(raw) != nil || doc.Root().Kind() != jsondoc.Object || !hasMembers(doc.Root()) {
		return []byte(`{"type":"object","properties":{}}`), nil
	}
	var patch jsondoc.Patch
	var moved notes
	root := doc.Root()
	for name, value := range root.Members() {
		if isCombinator(name) {
			moved.add(string(name), value)
			patch.Remove(value)
		}
	}
	patch.Set(root, "type", []byte(`"object"`))
	if !moved.Empty() {
		patch.Set(root, "description", moved.after(root))
	}
	var e jx.Encoder
	patch.Encode(&e, root)
	return e.Bytes(), moved.keywords
}

func isPlainObject(raw []byte) bool {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(raw)
	object, combined := false, false
	err := d.ObjBytes(func(d *jx.Decoder, name []byte) error {
		value, err := d.Raw()
		object = object || string(name) == "type" && strings.TrimSpace(string(value)) == `"object"`
		combined = combined || isCombinator(name)
		return err
	})
	return err == nil && object && !combined
}

func isCombinator(name []byte) bool {
	return string(name) == "anyOf" || string(name) == "oneOf" || string(name) == "allOf"
}

func hasMembers(object jsondoc.Value) bool {
	for range object.Members() {
		return true
	}
	return false
}

// closeSchema rewrites a schema, in its own order, into the part of JSON Schema that
// Claude can enforce, and returns the keywords that it will not. The result is nil
// if that would rule out the answers that the schema is meant for.
func closeSchema(raw []byte) (closed []byte, loosened []string) {
	var doc jsondoc.Doc
	if doc.Parse(raw) != nil {
		return nil, nil
	}
	c := closer{refs: map[string][]string{}}
	root := doc.Root()
	c.schema(root, "#")
	anyObject := isObjectSchema(root) && !root.Get("properties").Present()
	if c.impossible || anyObject || doc.Err() != nil || c.recursive("#", map[string]bool{}) {
		return nil, nil
	}
	return c.e.Bytes(), c.loosened
}

type closer struct {
	e          jx.Encoder
	loosened   []string
	impossible bool
	// refs lists what the root and each definition refer to.
	refs map[string][]string
}

var stringFormats = strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid")

// schema writes v, which is a part of the definition called owner.
func (c *closer) schema(v jsondoc.Value, owner string) {
	if !closable(v) {
		c.impossible = true
		return
	}
	var moved notes
	for name, value := range v.Members() {
		if !enforced(string(name), value) {
			moved.add(string(name), value)
		}
	}
	c.e.ObjStart()
	for name, value := range v.Members() {
		if keyword := string(name); keyword == "description" && !moved.Empty() {
			c.member(keyword, moved.after(v))
		} else if enforced(keyword, value) {
			c.keyword(v, keyword, value, owner)
		}
	}
	if !moved.Empty() && !v.Get("description").Exists() {
		c.member("description", moved.after(v))
	}
	c.loosen(moved.keywords...)
	if isObjectSchema(v) {
		c.closeObject(v)
	}
	c.e.ObjEnd()
}

func (c *closer) keyword(schema jsondoc.Value, keyword string, value jsondoc.Value, owner string) {
	switch keyword {
	case "$schema", "$id", "$comment":
	case "properties", "$defs", "definitions":
		c.e.FieldStart(keyword)
		c.e.ObjStart()
		for name, member := range value.Members() {
			if keyword != "properties" {
				owner = "#/" + keyword + "/" + string(name)
			}
			c.e.FieldStart(string(name))
			c.schema(member, owner)
		}
		c.e.ObjEnd()
	case "anyOf", "oneOf", "allOf":
		c.e.FieldStart(strings.Replace(keyword, "oneOf", "anyOf", 1))
		c.e.ArrStart()
		for _, branch := range value.Items() {
			c.schema(branch, owner)
		}
		c.e.ArrEnd()
	case "items":
		c.e.FieldStart(keyword)
		c.schema(value, owner)
	case "type":
		// Claude refuses a list of types beside an enum, which says as much by itself.
		if value.Kind() != jsondoc.Array || !schema.Get("enum").Present() {
			c.member(keyword, value.Raw())
		}
	case "additionalProperties":
		c.member(keyword, []byte("false"))
	case "$ref":
		c.refs[owner] = append(c.refs[owner], value.Str())
		c.member(keyword, value.Raw())
	default:
		c.member(keyword, value.Raw())
	}
}

func (c *closer) member(name string, raw []byte) {
	c.e.FieldStart(name)
	c.e.Raw(raw)
}

func (c *closer) closeObject(v jsondoc.Value) {
	if !v.Get("type").Exists() {
		c.member("type", []byte(`"object"`))
	}
	more := v.Get("additionalProperties")
	if !more.Exists() {
		c.member("additionalProperties", []byte("false"))
	}
	if allowsMore(v) || !more.Exists() && !v.Get("properties").Present() {
		c.loosen("additionalProperties")
	}
}

func (c *closer) loosen(keywords ...string) {
	// The names are the caller's, and go into a reply header.
	const most = 16
	for _, keyword := range keywords {
		if len(c.loosened) < most && !slices.Contains(c.loosened, keyword) {
			c.loosened = append(c.loosened, keyword)
		}
	}
}

// recursive reports whether a definition leads back to itself. open holds true for
// those on the way here, and false for those that are known not to.
func (c *closer) recursive(name string, open map[string]bool) bool {
	if onTheWay, seen := open[name]; seen {
		return onTheWay
	}
	open[name] = true
	found := slices.ContainsFunc(c.refs[name], func(ref string) bool { return c.recursive(ref, open) })
	open[name] = false
	return found
}

// enforced reports whether Claude takes the keyword, or it says nothing about values.
func enforced(keyword string, value jsondoc.Value) bool {
	switch keyword {
	case "type", "title", "description", "enum", "const", "default", "required", "pattern", "items", "properties",
		"additionalProperties", "anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions", "$schema", "$id", "$comment":
		return true
	case "format":
		return slices.ContainsFunc(stringFormats, value.Is)
	case "minItems":
		return value.Float() <= 1
	}
	return false
}

// closable is false for a value of any type, a map, and objects that allOf would
// join, which could have no members once each is closed.
func closable(v jsondoc.Value) bool {
	if v.Kind() != jsondoc.Object {
		return false
	}
	has := func(keyword string) bool { return v.Get(keyword).Exists() }
	alternatives := has("anyOf") || has("oneOf") || has("allOf")
	switch {
	case v.Get("allOf").Len() > 1, has("anyOf") && has("oneOf"):
		return false
	case isObjectSchema(v):
		return !alternatives && (hasMembers(v.Get("properties")) || !allowsMore(v))
	}
	return alternatives || has("type") || has("$ref") || has("enum") || has("const")
}

func allowsMore(object jsondoc.Value) bool {
	more := object.Get("additionalProperties")
	return more.Present() && string(more.Raw()) != "false"
}

func isObjectSchema(v jsondoc.Value) bool {
	kind := v.Get("type")
	if kind.Kind() != jsondoc.Array {
		return kind.Is("object") || !kind.Exists() && v.Get("properties").Present()
	}
	for _, one := range kind.Items() {
		if one.Is("object") {
			return true
		}
	}
	return false
}

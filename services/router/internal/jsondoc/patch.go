package jsondoc

import (
	"cmp"
	"slices"

	"github.com/go-faster/jx"
)

// A Patch is a set of changes to one document, which itself stays as it is.
// Changes to an absent value, or inside a replaced or removed one, are ignored.
type Patch struct{ edits []edit }

type edit struct {
	at   int32
	op   operation
	name string
	raw  []byte
}

type operation uint8

const (
	replace operation = iota
	remove
	add
)

func (p *Patch) record(v Value, e edit) {
	if v.Exists() {
		if p.edits == nil {
			p.edits = make([]edit, 0, 4)
		}
		e.at = v.at
		p.edits = append(p.edits, e)
	}
}

// Replace writes raw JSON in place of v. The last replacement or removal wins.
func (p *Patch) Replace(v Value, raw []byte) { p.record(v, edit{op: replace, raw: raw}) }

// Remove takes v out of its object or list.
func (p *Patch) Remove(v Value) { p.record(v, edit{op: remove}) }

// Set replaces an object's member, or else adds it at the end.
func (p *Patch) Set(object Value, name string, raw []byte) {
	if member := object.Get(name); member.Exists() {
		p.Replace(member, raw)
	} else {
		p.record(object, edit{op: add, name: name, raw: raw})
	}
}

// Append adds raw JSON at the end of a list.
func (p *Patch) Append(list Value, raw []byte) { p.record(list, edit{op: add, raw: raw}) }

// Empty reports whether the patch changes nothing.
func (p *Patch) Empty() bool { return len(p.edits) == 0 }

// Encode writes v with the changes made. Every value with no change inside it is
// copied byte for byte.
func (p *Patch) Encode(e *jx.Encoder, v Value) {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	encode(e, v, nil, p.edits)
}

// encode writes v, after its name if it has one.
func encode(e *jx.Encoder, v Value, name []byte, edits []edit) {
	own, inner := editsOf(v, edits)
	raw, rebuild := v.Raw(), len(own)+len(inner) > 0
	for _, change := range own {
		if change.op != add {
			raw, rebuild = change.raw, false
		}
	}
	if raw == nil {
		return
	}
	if name != nil {
		e.FieldStart(string(name))
	}
	switch kind := v.Kind(); {
	case rebuild && kind == Object:
		e.ObjStart()
		for name, member := range v.Members() {
			if name == nil {
				name = []byte{}
			}
			encode(e, member, name, inner)
		}
		for i, change := range own {
			if !slices.ContainsFunc(own[i+1:], func(later edit) bool { return later.name == change.name }) {
				e.FieldStart(change.name)
				e.Raw(change.raw)
			}
		}
		e.ObjEnd()
	case rebuild && kind == Array:
		e.ArrStart()
		for _, item := range v.Items() {
			encode(e, item, nil, inner)
		}
		for _, change := range own {
			e.Raw(change.raw)
		}
		e.ArrEnd()
	default:
		e.Raw(raw)
	}
}

// editsOf picks from sorted edits those of v itself, and those inside it.
func editsOf(v Value, edits []edit) (own, inner []edit) {
	from := func(at int32) int {
		i, _ := slices.BinarySearchFunc(edits, at, func(e edit, at int32) int { return cmp.Compare(e.at, at) })
		return i
	}
	first, children, end := from(v.at), from(v.at+1), from(v.doc.nodes[v.at].next)
	return edits[first:children], edits[children:end]
}

package jsondoc

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"strconv"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds. Null also stands for a value that is absent.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

var kindByFirstByte = [256]Kind{'t': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number, '5': Number, '6': Number, '7': Number, '8': Number, '9': Number}

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// A Value is a place in a document. The zero Value is an absent one.
type Value struct {
	doc *Doc
	at  int32
}

// Exists reports whether the value is written, even as null.
func (v Value) Exists() bool { return v.doc != nil }

// Present reports whether the value is written and is not null.
func (v Value) Present() bool { return v.Kind() != Null }

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Null
	}
	return kindByFirstByte[v.doc.src[v.doc.nodes[v.at].start]]
}

// Raw returns the value as it is written; nil when it is absent.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	n := v.doc.nodes[v.at]
	return v.doc.src[n.start:n.end:n.end]
}

// RawOf is Raw for a value that must be of one kind; nil when it is not.
func (v Value) RawOf(kind Kind) []byte {
	if !v.expect(kind) {
		return nil
	}
	return v.Raw()
}

func (v Value) expect(kind Kind) bool {
	got := v.Kind()
	if got != kind && got != Null {
		v.Fail("must be %v, not %v", kind, got)
	}
	return got == kind
}

// Fail records a fault at v for [Doc.Err], unless there is one already. It does
// nothing for an absent value, which has no place: use [Value.Require].
func (v Value) Fail(format string, args ...any) {
	if v.doc != nil && v.doc.err == nil {
		v.doc.err = &Error{v.Path(), fmt.Sprintf(format, args...)}
	}
}

// Get returns an object's member.
func (v Value) Get(name string) Value {
	if !v.expect(Object) {
		return Value{}
	}
	nodes := v.doc.nodes
	for at := v.at + 1; at < nodes[v.at].next; at = nodes[at+1].next {
		if (Value{v.doc, at}).Is(name) {
			return Value{v.doc, at + 1}
		}
	}
	return Value{}
}

// Require is Get for a member that must be there and not be null.
func (v Value) Require(name string) Value {
	member := v.Get(name)
	if !member.Present() && v.doc != nil && v.doc.err == nil {
		v.doc.err = &Error{string(appendName([]byte(v.Path()), []byte(name))), "is required"}
	}
	return member
}

// Members yields an object's names, unescaped, and values.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if !v.expect(Object) {
			return
		}
		nodes := v.doc.nodes
		for at := v.at + 1; at < nodes[v.at].next; at = nodes[at+1].next {
			if !yield(Text(Value{v.doc, at}.Raw()).Bytes(), Value{v.doc, at + 1}) {
				return
			}
		}
	}
}

// Items yields a list's values.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if !v.expect(Array) {
			return
		}
		nodes := v.doc.nodes
		for i, at := 0, v.at+1; at < nodes[v.at].next; i, at = i+1, nodes[at].next {
			if !yield(i, Value{v.doc, at}) {
				return
			}
		}
	}
}

// First returns a list's first value.
func (v Value) First() Value {
	if !v.expect(Array) || v.doc.nodes[v.at].next == v.at+1 {
		return Value{}
	}
	return Value{v.doc, v.at + 1}
}

// Len counts a list's values.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	return n
}

// Text returns a string still escaped, which costs nothing.
func (v Value) Text() Text { return v.RawOf(String) }

// Bytes returns a string unescaped. The result may be part of the document.
func (v Value) Bytes() []byte { return v.Text().Bytes() }

// Str returns a copy of a string, unescaped.
func (v Value) Str() string { return string(v.Bytes()) }

// Is reports whether the value is the string s. Another kind is no fault.
func (v Value) Is(s string) bool {
	raw := v.Raw()
	if len(raw) < len(s)+2 || raw[0] != '"' {
		return false
	}
	if len(raw) == len(s)+2 {
		return string(raw[1:len(raw)-1]) == s
	}
	// Only escapes can make a longer string equal.
	if s != "" && raw[1] != s[0] && raw[1] != '\\' || bytes.IndexByte(raw, '\\') < 0 {
		return false
	}
	return string(Text(raw).Bytes()) == s
}

// Bool returns true or false.
func (v Value) Bool() bool { return v.expect(Bool) && v.Raw()[0] == 't' }

// Float returns a number.
func (v Value) Float() float64 {
	if !v.expect(Number) {
		return 0
	}
	f, err := strconv.ParseFloat(string(v.Raw()), 64)
	if err != nil {
		v.Fail("is too large")
		return 0
	}
	return f
}

// Int returns a whole number that fits in 32 bits, also if written as 256.0.
func (v Value) Int() int {
	f := v.Float()
	if f != math.Trunc(f) || math.Abs(f) > math.MaxInt32 {
		v.Fail("must be a whole number, at most %d", math.MaxInt32)
		return 0
	}
	return int(f)
}

// Path names the value's place, such as messages[2].content.
func (v Value) Path() string {
	if v.doc == nil {
		return ""
	}
	var path []byte
	for parent := v.doc.Root(); parent != v; {
		if parent.Kind() == Object {
			for name, member := range parent.Members() {
				if member.holds(v.at) {
					path, parent = appendName(path, name), member
					break
				}
			}
			continue
		}
		for i, item := range parent.Items() {
			if item.holds(v.at) {
				path, parent = fmt.Appendf(path, "[%d]", i), item
				break
			}
		}
	}
	return string(path)
}

func (v Value) holds(at int32) bool { return v.at <= at && at < v.doc.nodes[v.at].next }

// Package jsondoc reads and edits a JSON document in place.
//
// One validating pass indexes where each value starts and ends. Nothing is
// decoded or copied until it is asked for, so a body can be checked, scanned and
// passed on with its key order, big numbers and unknown fields intact.
//
// Reading never fails on the spot: an absent or null value reads as zero, and the
// first value of the wrong type is remembered, with its path, for [Doc.Err].
package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits of a document.
const (
	MaxDepth  = 128
	MaxValues = 4 << 20
	// maxTopFields keeps the comparison of top-level names with each other cheap.
	maxTopFields = 256
)

// A Doc is an indexed document. The zero value is ready to parse, and may be
// reused, which invalidates everything read from it. It is not safe for
// concurrent use.
type Doc struct {
	// Room, if set, may refuse to let the index grow.
	Room Room

	src   []byte
	nodes []node
	err   error

	in      bytes.Buffer
	decoder jsontext.Decoder
}

// A node is a value or a member's name, in document order.
type node struct {
	start, end int32
	next       int32 // the first node that is not part of this one
}

// An Error says what is wrong with a document, and where.
type Error struct {
	Path    string // such as messages[2].content; empty for the document itself
	Problem string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return "the body " + e.Problem
	}
	return e.Path + ": " + e.Problem
}

var (
	// Clients do cut strings inside a surrogate pair, and providers take that.
	allowCutText = jsontext.AllowInvalidUTF8(true)
	allowRepeats = jsontext.AllowDuplicateNames(true)
)

// Parse indexes a document from a provider. It keeps src, and does not change it.
func (d *Doc) Parse(src []byte) error { return d.parse(src, allowCutText, allowRepeats) }

// ParseRequest indexes a JSON object from a caller. It refuses repeated names, so
// that Signalbox and a provider cannot read the same bytes differently.
func (d *Doc) ParseRequest(src []byte) error {
	if err := d.parse(bytes.TrimPrefix(src, []byte("\uFEFF")), allowCutText); err != nil {
		return err
	}
	if d.Root().Kind() != Object {
		return &Error{Problem: "must be a JSON object"}
	}
	// Servers written in Go take "Model" for "model".
	names := make([][]byte, 0, 16)
	for name, value := range d.Root().Members() {
		for _, earlier := range names {
			if bytes.EqualFold(name, earlier) {
				return &Error{value.Path(), "is repeated, in another letter case"}
			}
		}
		if names = append(names, name); len(names) > maxTopFields {
			return &Error{Problem: fmt.Sprintf("has more than %d fields", maxTopFields)}
		}
	}
	return nil
}

func (d *Doc) parse(src []byte, options ...jsontext.Options) error {
	d.src, d.nodes, d.err = src, d.nodes[:0], nil
	d.in = *bytes.NewBuffer(src) // the decoder reads a bytes.Buffer without copying
	d.decoder.Reset(&d.in, options...)
	if err := d.index(); err != nil {
		d.nodes = d.nodes[:0]
		return err
	}
	return nil
}

func (d *Doc) index() error {
	var open [MaxDepth]int32
	depth, end := 0, 0
	for {
		if _, err := d.decoder.ReadToken(); err != nil {
			return d.syntaxError(err)
		}
		start := end
		for isSeparator[d.src[start]] {
			start++
		}
		end = int(d.decoder.InputOffset())
		count := int32(len(d.nodes))
		switch d.src[start] {
		case '}', ']':
			depth--
			d.nodes[open[depth]].end, d.nodes[open[depth]].next = int32(end), count
		case '{', '[':
			if depth == MaxDepth {
				return &Error{pathOf(d.decoder.StackPointer(), 4), fmt.Sprintf("is nested more than %d levels deep", MaxDepth)}
			}
			open[depth] = count
			depth++
			fallthrough
		default:
			if count&(valueStep-1) == 0 {
				if err := d.grow(); err != nil {
					return err
				}
			}
			d.nodes = append(d.nodes, node{int32(start), int32(end), count + 1})
		}
		if depth == 0 {
			break
		}
	}
	if len(bytes.TrimLeft(d.src[end:], " \t\r\n")) > 0 {
		return &Error{Problem: fmt.Sprintf("is not valid JSON: more follows its end, at byte %d", end)}
	}
	return nil
}

var isSeparator = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, ':': true}

func (d *Doc) syntaxError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return &Error{Problem: "is empty; send a JSON object"}
	case !ok:
		return &Error{Problem: "is not valid JSON"}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return &Error{pathOf(syntax.JSONPointer, MaxDepth), "is repeated"}
	}
	return &Error{pathOf(syntax.JSONPointer, MaxDepth), fmt.Sprintf("is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)}
}

// pathOf rewrites the first steps of a JSON pointer in the style of [Value.Path].
func pathOf(pointer jsontext.Pointer, steps int) string {
	var path []byte
	for token := range pointer.Tokens() {
		if steps--; steps < 0 {
			break
		}
		if token != "" && strings.Trim(token, "0123456789") == "" {
			path = fmt.Appendf(path, "[%.10s]", token)
		} else {
			path = appendName(path, []byte(token))
		}
	}
	return string(path)
}

func appendName(path, name []byte) []byte {
	if len(path) > 0 {
		path = append(path, '.')
	}
	return fmt.Appendf(path, "%.64s", name)
}

// Root returns the document's top value.
func (d *Doc) Root() Value {
	if len(d.nodes) == 0 {
		return Value{}
	}
	return Value{d, 0}
}

// Err returns the first fault that reading met, as an [*Error].
func (d *Doc) Err() error { return d.err }

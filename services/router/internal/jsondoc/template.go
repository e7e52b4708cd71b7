package jsondoc

import (
	"bytes"
	"strings"
)

// A Template recognises a document that differs from an earlier one only inside
// one or two strings, as most events of a stream do. A match has the earlier one's
// structure, so it needs no parsing. The zero Template matches nothing.
type Template struct {
	fixed  []byte // the document without those strings
	gaps   [2]int // where in fixed they stood
	count  int
	wanted int
}

// Learn takes the shape of wanted's document. The wanted string may vary, and so
// may ignored, if it is a string. It keeps no reference to the document.
func (t *Template) Learn(wanted, ignored Value) {
	t.Forget()
	if wanted.Kind() != String {
		return
	}
	varying := []Value{wanted, ignored}
	if ignored.Kind() != String {
		varying = varying[:1]
	} else if ignored.at < wanted.at {
		varying[0], varying[1], t.wanted = ignored, wanted, 1
	}
	src, from := wanted.doc.src, int32(0)
	for i, v := range varying {
		n := v.doc.nodes[v.at]
		t.fixed = append(t.fixed, src[from:n.start]...)
		t.gaps[i], from = len(t.fixed), n.end
	}
	t.fixed, t.count = append(t.fixed, src[from:]...), len(varying)
}

// Forget makes the template match nothing.
func (t *Template) Forget() { *t = Template{fixed: t.fixed[:0]} }

// Match returns the wanted string of a document that has the learned shape, or nil.
func (t *Template) Match(src []byte) (wanted Text) {
	from := 0
	for i, gap := range t.gaps[:t.count] {
		rest, same := bytes.CutPrefix(src, t.fixed[from:gap])
		size := stringSize(rest)
		if !same || size == 0 {
			return nil
		}
		if i == t.wanted {
			wanted = rest[:size:size]
		}
		src, from = rest[size:], gap
	}
	if tail := t.fixed[from:]; !bytes.Equal(src, tail) && !sameButForPadding(src, tail) {
		return nil
	}
	return wanted
}

// sameButForPadding allows any spaces before the last brace, where Anthropic pads its events.
func sameButForPadding(a, b []byte) bool {
	a, aCloses := bytes.CutSuffix(a, []byte("}"))
	b, bCloses := bytes.CutSuffix(b, []byte("}"))
	return aCloses && bCloses && bytes.Equal(bytes.TrimRight(a, " "), bytes.TrimRight(b, " "))
}

// stringSize returns the length of the valid JSON string that src begins with, or 0.
func stringSize(src []byte) int {
	if len(src) == 0 || src[0] != '"' {
		return 0
	}
	for i := 1; i < len(src); i++ {
		switch c := src[i]; {
		case c == '"':
			return i + 1
		case c < ' ':
			return 0
		case c != '\\':
		case i+1 < len(src) && strings.IndexByte(`"\/bfnrt`, src[i+1]) >= 0:
			i++
		case i+5 < len(src) && src[i+1] == 'u' && len(bytes.TrimLeft(src[i+2:i+6], "0123456789abcdefABCDEF")) == 0:
			i += 5
		default:
			return 0
		}
	}
	return 0
}

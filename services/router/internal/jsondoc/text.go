package jsondoc

import (
	"bytes"
	"slices"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"
)

// Text is a JSON string as it is written, quotes included, so that a prompt can
// move from one body to another without being decoded. A nil Text is empty.
type Text []byte

// Quote makes a Text.
func Quote[S ~string | ~[]byte](s S) Text {
	// The only error is for invalid UTF-8, which is replaced all the same.
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(s)+len(s)/8+2), s)
	return quoted
}

// Join puts sep between those of the texts that are not empty.
func Join(sep Text, texts ...Text) Text {
	if len(texts) == 1 {
		return texts[0]
	}
	out := Text{'"'}
	for _, t := range texts {
		if len(out) > 1 && !t.Empty() {
			out = append(out, sep.Escaped()...)
		}
		out = append(out, t.Escaped()...)
	}
	return append(out, '"')
}

// Empty reports whether the text has no characters.
func (t Text) Empty() bool { return len(t) <= 2 }

// Escaped returns what stands between the quotes.
func (t Text) Escaped() []byte {
	if t.Empty() {
		return nil
	}
	return t[1 : len(t)-1 : len(t)-1]
}

// Bytes returns the text unescaped: a part of t itself when it has no escapes.
func (t Text) Bytes() []byte {
	var scratch []byte
	return t.Decode(&scratch)
}

// Decode is Bytes with a reusable buffer. The result lasts until scratch is used again.
func (t Text) Decode(scratch *[]byte) []byte {
	inner := t.Escaped()
	if bytes.IndexByte(inner, '\\') < 0 {
		return inner
	}
	*scratch = appendUnescaped(slices.Grow((*scratch)[:0], len(inner)), inner)
	return *scratch
}

// A Decoded is one text, kept unescaped for the several readers of a request.
type Decoded struct {
	Text  Text
	Plain []byte
}

// Decode is [Text.Decode], which costs nothing for the text that d keeps.
func (d Decoded) Decode(t Text, scratch *[]byte) []byte {
	if len(t) > 0 && len(t) == len(d.Text) && &t[0] == &d.Text[0] {
		return d.Plain
	}
	return t.Decode(scratch)
}

// String returns a copy of the text, unescaped.
func (t Text) String() string { return string(t.Bytes()) }

// Encode writes the text as the next value.
func (t Text) Encode(e *jx.Encoder) {
	if t.Empty() {
		e.Str("")
		return
	}
	e.Raw(t)
}

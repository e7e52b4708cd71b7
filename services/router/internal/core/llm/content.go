package llm

import (
	"bytes"
	"iter"
	"slices"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

var blankLine = jsondoc.Quote("\n\n")

// JoinText returns the text parts as one text, for formats that have no parts.
func JoinText(parts []Part) jsondoc.Text {
	if len(parts) == 1 && parts[0].Kind == PartText {
		return parts[0].Text
	}
	var texts []jsondoc.Text
	for i := range parts {
		if parts[i].Kind == PartText {
			texts = append(texts, parts[i].Text)
		}
	}
	return jsondoc.Join(blankLine, texts...)
}

// Parts yields every part, those inside tool results too, with its message.
func (r *Request) Parts() iter.Seq2[*Message, *Part] {
	return func(yield func(*Message, *Part) bool) {
		for i := range r.Messages {
			m := &r.Messages[i]
			for j := range m.Parts {
				p := &m.Parts[j]
				if !yield(m, p) {
					return
				}
				for k := range p.Result {
					if !yield(m, &p.Result[k]) {
						return
					}
				}
			}
		}
	}
}

// Has reports whether any part is of the kind.
func (r *Request) Has(kind PartKind) bool {
	for _, p := range r.Parts() {
		if p.Kind == kind {
			return true
		}
	}
	return false
}

// AppendText adds a part with the text, unless that is empty.
func AppendText(parts []Part, kind PartKind, text jsondoc.Text) []Part {
	if text.Empty() {
		return parts
	}
	return append(parts, Part{Kind: kind, Text: text})
}

// ArgumentsObject returns a call's arguments as a JSON object.
func (p *Part) ArgumentsObject() []byte { return ArgumentsObject(p.Arguments) }

// ArgumentsObject makes a JSON object of a call's arguments. What is not one,
// such as JSON that an output cap cut off, is kept as a string inside one.
func ArgumentsObject(arguments []byte) []byte {
	arguments = bytes.TrimSpace(arguments)
	switch {
	case len(arguments) == 0 || string(arguments) == "null":
		return []byte("{}")
	case arguments[0] == '{' && jx.Valid(arguments):
		return arguments
	}
	return slices.Concat([]byte(`{"unparsed_arguments":`), jsondoc.Quote(arguments), []byte("}"))
}

// MediaAt reads a URL, which may be a base64 data: URI.
func MediaAt(url jsondoc.Text) *Media {
	if !bytes.HasPrefix(url.Escaped(), []byte("data:")) {
		return &Media{URL: url}
	}
	mediaType, data, ok := bytes.Cut(url.Bytes()[len("data:"):], []byte(";base64,"))
	if !ok {
		return &Media{URL: url}
	}
	mediaType, _, _ = bytes.Cut(mediaType, []byte(";"))
	return &Media{Type: string(mediaType), Data: jsondoc.Quote(data)}
}

// AsURL returns the media's URL, which for inline data is a data: URI.
func (m *Media) AsURL() jsondoc.Text {
	if m.Data.Empty() {
		return m.URL
	}
	return jsondoc.Join(nil, jsondoc.Quote("data:"+m.Type+";base64,"), m.Data)
}

// Unmap records a field that has no neutral form, once.
func (s *Source) Unmap(field string) {
	// A bound keeps a body of many odd fields cheap, and the reply's header short.
	const most = 32
	switch {
	case len(s.Unmapped) > most || slices.Contains(s.Unmapped, field):
	case len(s.Unmapped) == most:
		s.Unmapped = append(s.Unmapped, "...")
	default:
		s.Unmapped = append(s.Unmapped, field)
	}
}

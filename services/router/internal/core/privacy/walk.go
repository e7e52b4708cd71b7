package privacy

import (
	"bytes"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A span is one unescaped text of a request. It lasts only while it is visited.
type span struct {
	key, text []byte
	message   int
	// token marks an id or a signature. A provider made it, and it looks like binary data.
	token bool
}

// shortestSensitiveNumber is the fewest digits of a phone, card or ID number.
const shortestSensitiveNumber = 8

type walker struct {
	visit    func(span) bool
	messages jsondoc.Value
	known    jsondoc.Decoded
	scratch  *[]byte
}

// walk visits every text that could be sent for req, until visit returns false.
// A request that has a body is walked by that, so no field escapes by being unknown.
func walk(req *llm.Request, known jsondoc.Decoded, visit func(span) bool) {
	w := walker{visit: visit, messages: req.Source.Messages, known: known, scratch: jsondoc.NewScratch()}
	defer jsondoc.FreeScratch(w.scratch)
	if !req.Source.Body.Exists() {
		w.neutral(req)
		return
	}
	if !w.value(req.Source.Body, span{message: Outside}) {
		return
	}
	// Where arguments are objects, their shape can be what gives them away.
	if wire := req.Source.Wire; wire == llm.WireAnthropic || wire == llm.WireOllama {
		for message, part := range req.Parts() {
			if !w.raw(part.Arguments, span{message: message.Index}) {
				return
			}
		}
	}
	for _, values := range req.Source.Header {
		for _, value := range values {
			if !w.raw([]byte(value), span{message: Outside}) {
				return
			}
		}
	}
}

func (w *walker) raw(text []byte, s span) bool {
	s.text = text
	return len(text) == 0 || w.visit(s)
}

func (w *walker) text(t jsondoc.Text, s span) bool { return w.raw(w.known.Decode(t, w.scratch), s) }

func (w *walker) value(v jsondoc.Value, s span) bool {
	switch v.Kind() {
	case jsondoc.String:
		return w.text(v.Text(), s)
	case jsondoc.Number:
		return len(v.Raw()) < shortestSensitiveNumber || w.raw(v.Raw(), s)
	case jsondoc.Array:
		for i, item := range v.Items() {
			if v == w.messages {
				s.message = i
			}
			if !w.value(item, s) {
				return false
			}
		}
	case jsondoc.Object:
		return w.object(v, s)
	}
	return true
}

func (w *walker) object(v jsondoc.Value, outer span) bool {
	message := outer.message
	for name, member := range v.Members() {
		s := span{key: name, message: message}
		switch string(name) {
		case "role", "content", "type", "text", "name", "description", "function", "properties", "model", "messages":
			s.key = nil // the commonest names, which say nothing
		case "id", "call_id", "tool_call_id", "tool_use_id", "signature", "thought_signature", "encrypted_content":
			s.token = true
		case "value", "default", "const":
			// What such a value is, is said beside it or above it.
			if s.key = outer.key; v.Get("name").Kind() == jsondoc.String {
				s.key = v.Get("name").Bytes()
			}
		case "data":
			s.token = v.Get("type").Is("redacted_thinking")
		default:
			if !w.raw(name, span{message: message}) {
				return false
			}
		}
		if !w.value(member, s) {
			return false
		}
	}
	return true
}

func (w *walker) neutral(req *llm.Request) {
	for message, part := range req.Parts() {
		s, id := span{message: message.Index}, span{message: message.Index, token: true}
		if !w.text(part.Text, s) || !w.raw(part.Arguments, s) || !w.raw([]byte(part.Name), s) || !w.raw([]byte(part.ID), id) {
			return
		}
		if !w.text(part.Signature, id) || !w.raw(part.Cache, s) {
			return
		}
		if m := part.Media; m != nil && (!w.raw([]byte(m.Type), s) || !w.text(m.URL, s) || !w.text(m.Name, s) || !w.text(m.Data, s)) {
			return
		}
	}
	s := span{message: Outside}
	for _, tool := range req.Tools {
		if !w.raw([]byte(tool.Name), s) || !w.text(tool.Description, s) || !w.raw(tool.Schema, s) || !w.raw(tool.Cache, s) {
			return
		}
	}
	for _, stop := range req.Stop {
		if !w.text(stop, s) {
			return
		}
	}
	_ = w.raw(req.Format.Schema, s) && w.raw([]byte(req.Format.Name), s) && w.raw([]byte(req.ToolChoice.Name), s)
}

// Contains reports whether a request holds a text anywhere.
func Contains(req *llm.Request, text []byte) (found bool) {
	walk(req, jsondoc.Decoded{}, func(s span) bool {
		found = bytes.Contains(s.text, text)
		return !found
	})
	return found
}

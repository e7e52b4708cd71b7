package provider

import (
	"slices"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A Writer writes the body of a call, and keeps track of what did not fit in it.
type Writer struct {
	E *jx.Encoder
	// Dropped is for the [Envelope].
	Dropped []string
	// Err is the first refusal.
	Err error
}

// Drop names a field that was left out, once.
func (w *Writer) Drop(field string) {
	if !slices.Contains(w.Dropped, field) {
		w.Dropped = append(w.Dropped, field)
	}
}

// Refuse fails the call as [llm.Unsupported].
func (w *Writer) Refuse(format string, args ...any) {
	if w.Err == nil {
		w.Err = llm.Failf(llm.Unsupported, format, args...)
	}
}

// Str writes a member that is a string.
func (w *Writer) Str(name, value string) {
	w.E.FieldStart(name)
	w.E.Str(value)
}

// Text writes a member that is a string already escaped.
func (w *Writer) Text(name string, value jsondoc.Text) {
	w.E.FieldStart(name)
	value.Encode(w.E)
}

// Texts writes a member that is a list of strings, unless it is empty.
func (w *Writer) Texts(name string, values []jsondoc.Text) {
	if len(values) > 0 {
		w.List(name)
		for _, value := range values {
			value.Encode(w.E)
		}
		w.E.ArrEnd()
	}
}

// Raw writes a member that is JSON, unless it is nil.
func (w *Writer) Raw(name string, value []byte) {
	if value != nil {
		w.E.FieldStart(name)
		w.E.Raw(value)
	}
}

// Limit writes a member that is a number, unless it is zero, which stands for none.
func (w *Writer) Limit(name string, value int) {
	if value > 0 {
		w.E.FieldStart(name)
		w.E.Int(value)
	}
}

// Object opens a member that is an object.
func (w *Writer) Object(name string) {
	w.E.FieldStart(name)
	w.E.ObjStart()
}

// List opens a member that is a list.
func (w *Writer) List(name string) {
	w.E.FieldStart(name)
	w.E.ArrStart()
}

// DropCacheMarks names the request's cache marks as dropped, if it has any.
func (w *Writer) DropCacheMarks(req *llm.Request) {
	marked := slices.ContainsFunc(req.Tools, func(t llm.Tool) bool { return t.Cache != nil })
	for _, part := range req.Parts() {
		marked = marked || part.Cache != nil
	}
	if marked {
		w.Drop("cache_control")
	}
}

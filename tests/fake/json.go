package fake

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A badJSON says what is wrong with a body, for a dialect to put in its own words.
type badJSON struct {
	path    string // dotted; empty if the body is not JSON, or not an object
	unknown bool   // the field does not exist, as opposed to having the wrong type
}

func decode(data []byte, v any, opts ...json.Options) *badJSON {
	err := json.Unmarshal(data, v, append(opts, jsontext.AllowDuplicateNames(true))...)
	if err == nil {
		return nil
	}
	bad := &badJSON{unknown: errors.Is(err, json.ErrUnknownName)}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		bad.path = strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), ".")
	}
	return bad
}

// rest holds the members of an object that its struct has no field for.
type rest map[string]jsontext.Value

// beyond returns a member that is not among the space-separated names, or "".
func (r rest) beyond(names string) string {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if !slices.Contains(strings.Fields(names), name) {
			return name
		}
	}
	return ""
}

// stringOr is a field that takes a string or a list. Both are nil for null.
type stringOr[T any] struct {
	text  *string
	items []T
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *stringOr[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &s.text)
	}
	return json.UnmarshalDecode(dec, &s.items)
}

// parts returns the list, or a list of the one item that the string stands for.
func (s stringOr[T]) parts(wrap func(string) T) []T {
	if s.text != nil {
		return []T{wrap(*s.text)}
	}
	return s.items
}

func list(s stringOr[string]) []string { return s.parts(func(text string) string { return text }) }

func isObject(v jsontext.Value) bool { return v.Kind() == '{' }

func isSet(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

// Replies are written as text, because member order and nulls are part of what is faked.

func quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 becomes U+FFFD
	return string(quoted)
}

func quoteOrNull(s string) string {
	if s == "" {
		return "null"
	}
	return quote(s)
}

// object joins the members that are not empty.
func object(members ...string) string {
	return "{" + strings.Join(slices.DeleteFunc(members, func(m string) bool { return m == "" }), ",") + "}"
}

func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

func array[T any](items []T, render func(T) string) string {
	rendered := make([]string, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rawArray(rendered)
}

func rawArray(items []string) string { return "[" + strings.Join(items, ",") + "]" }

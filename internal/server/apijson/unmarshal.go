package apijson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const maxDepth = 100

var errNotObject = errors.New("the body must be one JSON object")

// Unmarshal reads a request, and refuses unknown fields. Its errors are short and name
// the field. Only a body that protojson refuses pays for a [mender].
func Unmarshal(body []byte, m proto.Message) error { return unmarshal(body, m, false) }

// UnmarshalSetting is [Unmarshal] for a header or a flag, whose errors speak of no body.
func UnmarshalSetting(text string, m proto.Message) error {
	if err := Unmarshal([]byte(text), m); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "the body "))
	}
	return nil
}

// UnmarshalForeign is [Unmarshal] for a format that others extend: it ignores unknown fields.
func UnmarshalForeign(body []byte, m proto.Message) error { return unmarshal(body, m, true) }

func unmarshal(body []byte, m proto.Message, foreign bool) error {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if len(bytes.TrimSpace(body)) == 0 {
		return errors.New("the body is empty; send a JSON object")
	}
	options := protojson.UnmarshalOptions{RecursionLimit: maxDepth, DiscardUnknown: foreign}
	err := options.Unmarshal(body, m)
	if err == nil {
		return nil
	}
	if whole, cut := withoutHalfPairs(body); cut {
		return unmarshal(whole, m, foreign)
	}
	if foreign {
		return explain(body, err)
	}
	mended, mendErr := mend(body, m.ProtoReflect().Descriptor())
	if _, named := errors.AsType[fieldError](mendErr); named || errors.Is(mendErr, errNotObject) {
		return mendErr
	}
	if mendErr != nil {
		return explain(body, err)
	}
	if err := options.Unmarshal(mended, m); err != nil {
		return explain(mended, err)
	}
	return nil
}

// withoutHalfPairs puts U+FFFD for half a surrogate pair. Clients cut strings there, and
// the vendors' APIs take that.
func withoutHalfPairs(body []byte) (whole jsontext.Value, cut bool) {
	repeats, halves := jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)
	if v := jsontext.Value(body); v.IsValid(repeats) || !v.IsValid(repeats, halves) || !utf8.Valid(body) {
		return nil, false
	}
	whole = bytes.Clone(body)
	err := whole.Format(repeats, halves)
	return whole, err == nil && whole.IsValid(repeats)
}

// position finds the only clue that protojson gives to where many faults are.
var position = regexp.MustCompile(`\(line (\d+):(\d+)\): `)

func explain(body []byte, err error) error {
	text := fmt.Sprintf("%.200s", err)
	at := position.FindStringSubmatch(text)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || at == nil && strings.Contains(text, "unexpected EOF"):
		return errors.New("the body is not valid JSON: it ends too soon")
	case at == nil && strings.Contains(text, "recursion depth"):
		return fmt.Errorf("the body is nested more than %d deep", maxDepth)
	case at == nil:
		return fmt.Errorf("the body is not valid: %s", text)
	}
	_, fault, _ := strings.Cut(text, at[0])
	path, wellFormed := pathAt(body, offsetOf(body, at[1], at[2]))
	switch {
	case !wellFormed:
		return fmt.Errorf("the body is not valid JSON at line %s, column %s: %s", at[1], at[2], fault)
	case path == "":
		return errNotObject
	case strings.HasPrefix(fault, "unexpected token"):
		fault = "has the wrong type: " + fault
	}
	return fmt.Errorf("%.200s: %s", path, fault)
}

// offsetOf takes a line and a column in characters, both counted from one.
func offsetOf(body []byte, line, column string) int {
	rest := body
	for n, _ := strconv.Atoi(line); n > 1; n-- {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for n, _ := strconv.Atoi(column); n > 1; n-- {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(body) - len(rest)
}

// pathAt names the token at an offset, as in "messages[2].role".
func pathAt(body []byte, offset int) (path string, wellFormed bool) {
	in := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
	for in.InputOffset() <= int64(offset) {
		if _, err := in.ReadToken(); err != nil {
			return "", false
		}
	}
	return pathOf(in), true
}

// pathOf names the token that was read last.
func pathOf(in *jsontext.Decoder) (path string) {
	depth := 0
	for name := range in.StackPointer().Tokens() {
		depth++
		if kind, _ := in.StackIndex(depth); kind == '[' {
			path += "[" + name + "]"
		} else {
			path += "." + name
		}
	}
	return strings.TrimPrefix(path, ".")
}

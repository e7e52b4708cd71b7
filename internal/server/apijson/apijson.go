// Package apijson is the JSON form of the API's messages.
//
// It is protobuf's own, with snake_case names and zero values written out, except
// that 64-bit integers are numbers and not strings: tools compare and add up token
// counts, which stay far below the 2^53 that any JSON reader holds exactly.
// Protobuf's parsers accept both forms.
package apijson

import (
	"regexp"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Marshal writes a message on one line, the same way each time.
func Marshal(m proto.Message) ([]byte, error) {
	standard, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(m)
	if err != nil {
		return nil, err
	}
	c := copier{in: jx.DecodeBytes(standard), out: make([]byte, 0, len(standard)+1)}
	err = c.message(m.ProtoReflect().Descriptor())
	return c.out, err
}

// A copier copies protojson's output, without its random spaces and with 64-bit
// integers unquoted.
type copier struct {
	in  *jx.Decoder
	out []byte
}

func (c *copier) message(md protoreflect.MessageDescriptor) error {
	// Well-known types have forms of their own, and Any's members are not its fields.
	if md.ParentFile().Package() == "google.protobuf" {
		return c.value(nil)
	}
	return c.object(func(name []byte) error {
		fd := md.Fields().ByName(protoreflect.Name(name))
		if fd != nil && fd.IsMap() {
			return c.object(func([]byte) error { return c.value(fd.MapValue()) })
		}
		return c.value(fd)
	})
}

// value copies a field's value or list of values. The field is nil when unknown.
func (c *copier) value(fd protoreflect.FieldDescriptor) error {
	switch next := c.in.Next(); {
	case next == jx.Array:
		c.out = append(c.out, '[')
		err := c.in.Arr(func(*jx.Decoder) error {
			c.separate()
			return c.value(fd)
		})
		c.out = append(c.out, ']')
		return err
	case next == jx.Object && fd != nil:
		return c.message(fd.Message())
	case next == jx.Object:
		return c.object(func([]byte) error { return c.value(nil) })
	case next == jx.String && fd != nil && is64Bit(fd.Kind()):
		digits, err := c.in.StrBytes()
		c.out = append(c.out, digits...)
		return err
	}
	raw, err := c.in.Raw()
	c.out = append(c.out, raw...)
	return err
}

func (c *copier) object(member func(name []byte) error) error {
	c.out = append(c.out, '{')
	err := c.in.ObjBytes(func(_ *jx.Decoder, name []byte) error {
		c.separate()
		w := jx.Writer{Buf: c.out}
		w.ByteStr(name)
		c.out = append(w.Buf, ':') //nolint:gocritic // w.Buf is c.out, grown
		return member(name)
	})
	c.out = append(c.out, '}')
	return err
}

func (c *copier) separate() {
	if last := c.out[len(c.out)-1]; last != '{' && last != '[' {
		c.out = append(c.out, ',')
	}
}

func is64Bit(k protoreflect.Kind) bool {
	switch k {
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind,
		protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return true
	}
	return false
}

var quotedInteger = regexp.MustCompile(`"type": "string"(,\s+"format": "u?int64")`)

// OpenAPI amends a generated document so that it describes this form.
func OpenAPI(generated []byte) []byte {
	return quotedInteger.ReplaceAll(generated, []byte(`"type": "integer"$1`))
}

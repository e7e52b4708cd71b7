package ledger

import (
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// A tag is a field's number and wire type together. These are the two types in use.
const (
	varint    = uint64(protowire.VarintType)
	delimited = uint64(protowire.BytesType)
)

// A cursor steps through the fields of a serialized message, without allocating.
type cursor struct {
	rest    []byte
	damaged *bool

	tag    uint64
	number int64  // the value of a varint field
	data   []byte // the value of a delimited field
	raw    []byte // the whole field
}

// inner returns a cursor on the message that is the current field's value.
func (c *cursor) inner() cursor { return cursor{rest: c.data, damaged: c.damaged} }

func (c *cursor) next() bool {
	if len(c.rest) == 0 {
		return false
	}
	tag, head := protowire.ConsumeVarint(c.rest)
	if head < 0 {
		*c.damaged = true
		return false
	}
	var size int
	switch value := c.rest[head:]; tag & 7 {
	case varint:
		var n uint64
		n, size = protowire.ConsumeVarint(value)
		c.number = int64(n)
	case delimited:
		c.data, size = protowire.ConsumeBytes(value)
	default:
		number, kind := protowire.DecodeTag(tag)
		size = protowire.ConsumeFieldValue(number, kind, value)
	}
	if size < 0 {
		*c.damaged = true
		return false
	}
	c.tag, c.raw, c.rest = tag, c.rest[:head+size], c.rest[head+size:]
	return true
}

// text returns the value of a string field.
func (c *cursor) text() []byte {
	if !utf8.Valid(c.data) {
		*c.damaged = true
	}
	return c.data
}

// appendNested appends a message field that holds some serialized fields.
func appendNested(buf []byte, tag uint64, fields []byte) []byte {
	return protowire.AppendBytes(protowire.AppendVarint(buf, tag), fields)
}

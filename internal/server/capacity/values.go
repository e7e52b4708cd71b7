package capacity

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	// messageValues is what a message costs, in values: its struct has room for every field.
	messageValues = 3
	// deepest bounds the counting's own stack. What lies deeper is counted at the worst.
	deepest = 32
)

// protoValues counts the values that decoding would make. It leaves faults to the decoder.
func protoValues(data []byte, m protoreflect.MessageDescriptor, depth int) (values int) {
	if depth == deepest {
		return len(data) / 2 * messageValues
	}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		values++
		if field := m.Fields().ByNumber(number); kind == protowire.BytesType && field != nil && field.Message() != nil {
			_, _, tag := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tag:])
			values += messageValues - 1 + protoValues(inner, field.Message(), depth+1)
		}
		data = data[size:]
	}
	return values
}

// JSONValues counts, near enough, the values that decoding a document into messages would make.
func JSONValues(data []byte) (values int) {
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			values += messageValues
		case ',':
			values++
		}
	}
	return values
}

// closingQuote returns where the string that opens at i ends, or else the length of data.
func closingQuote(data []byte, i int) int {
	for {
		length := bytes.IndexByte(data[i+1:], '"')
		if length < 0 {
			return len(data)
		}
		text := data[i+1 : i+1+length]
		if i += 1 + length; (length-len(bytes.TrimRight(text, `\`)))%2 == 0 {
			return i
		}
	}
}

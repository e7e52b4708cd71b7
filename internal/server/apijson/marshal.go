package apijson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Marshal writes a message on one line, the same way each time.
func Marshal(m proto.Message) ([]byte, error) { return Append(nil, m) }

// Append is [Marshal] to the end of data.
func Append(data []byte, m proto.Message) ([]byte, error) {
	w := writer{Writer: jx.Writer{Buf: data}}
	w.message(m.ProtoReflect())
	return w.Buf, w.err
}

type writer struct {
	jx.Writer
	err error
}

func (w *writer) message(m protoreflect.Message) {
	md := m.Descriptor()
	if strings.HasPrefix(string(md.FullName()), "google.protobuf.") {
		w.wellKnown(m)
		return
	}
	w.ObjStart()
	for fields, i := md.Fields(), 0; i < fields.Len(); i++ {
		fd := fields.Get(i)
		unset := fd.HasPresence() && !m.Has(fd)
		if unset && fd.ContainingOneof() != nil {
			continue
		}
		w.separate()
		w.FieldStart(string(fd.Name()))
		switch {
		case unset:
			w.Null()
		case fd.IsList():
			w.list(fd, m.Get(fd).List())
		case fd.IsMap():
			w.entries(fd.MapValue(), m.Get(fd).Map())
		default:
			w.value(fd, m.Get(fd))
		}
	}
	w.ObjEnd()
}

// wellKnown types have forms of their own, which protojson writes with random spaces.
func (w *writer) wellKnown(m protoreflect.Message) {
	spaced, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(m.Interface())
	out := bytes.NewBuffer(w.Buf)
	if err == nil {
		err = json.Compact(out, spaced)
	}
	if w.Buf = out.Bytes(); err != nil {
		w.err = err
	}
}

func (w *writer) list(fd protoreflect.FieldDescriptor, list protoreflect.List) {
	w.ArrStart()
	for i := range list.Len() {
		w.separate()
		w.value(fd, list.Get(i))
	}
	w.ArrEnd()
}

func (w *writer) entries(value protoreflect.FieldDescriptor, m protoreflect.Map) {
	keys := make([]protoreflect.MapKey, 0, m.Len())
	for key := range m.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	w.ObjStart()
	for _, key := range keys {
		w.separate()
		w.text(value, key.String())
		w.RawStr(":")
		w.value(value, m.Get(key))
	}
	w.ObjEnd()
}

func (w *writer) separate() {
	if last := w.Buf[len(w.Buf)-1]; last != '{' && last != '[' {
		w.Comma()
	}
}

func (w *writer) value(fd protoreflect.FieldDescriptor, v protoreflect.Value) {
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		w.message(v.Message())
	case protoreflect.StringKind:
		w.text(fd, v.String())
	case protoreflect.BytesKind:
		w.Base64(append([]byte{}, v.Bytes()...)) // nil would be null
	case protoreflect.BoolKind:
		w.Bool(v.Bool())
	case protoreflect.EnumKind:
		if known := fd.Enum().Values().ByNumber(v.Enum()); known != nil {
			w.Str(string(known.Name()))
		} else {
			w.Int32(int32(v.Enum()))
		}
	case protoreflect.FloatKind:
		w.float(v.Float(), 32)
	case protoreflect.DoubleKind:
		w.float(v.Float(), 64)
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		w.UInt64(v.Uint())
	default:
		w.Int64(v.Int())
	}
}

func (w *writer) text(fd protoreflect.FieldDescriptor, s string) {
	if !utf8.ValidString(s) {
		w.err = fmt.Errorf("the field %s is not UTF-8", fd.FullName())
	}
	w.Str(s)
}

func (w *writer) float(f float64, bits int) {
	switch {
	case math.IsNaN(f):
		w.Str("NaN")
	case math.IsInf(f, 1):
		w.Str("Infinity")
	case math.IsInf(f, -1):
		w.Str("-Infinity")
	default:
		w.Float(f, bits)
	}
}

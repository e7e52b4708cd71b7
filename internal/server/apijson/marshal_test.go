package apijson_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

func oneOf[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func anyValue(r *rand.Rand, fd protoreflect.FieldDescriptor, empty func() protoreflect.Value, depth int) protoreflect.Value {
	float := oneOf(r, 0, 0.1, -2.5e-9, 1e21, 123456789.25, math.NaN(), math.Inf(1), math.Inf(-1), r.NormFloat64())
	switch fd.Kind() {
	case protoreflect.MessageKind:
		v := empty()
		fill(r, v.Message(), depth+1)
		return v
	case protoreflect.StringKind:
		return protoreflect.ValueOf(oneOf(r, "", "a", "b[", "{", "\"\\\n\t\x00\x1f", "支付😀<&>"))
	case protoreflect.BytesKind:
		return protoreflect.ValueOf(oneOf(r, nil, []byte{0xff, 0xfe, 0}, []byte("a")))
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(r.IntN(2) == 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(oneOf[protoreflect.EnumNumber](r, 0, 1, 2, 999))
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float)
	case protoreflect.Int32Kind:
		return protoreflect.ValueOf(oneOf[int32](r, 0, -1, math.MaxInt32))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOf(r.Uint32())
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(r.Uint64())
	}
	return protoreflect.ValueOf(oneOf[int64](r, 0, 7, math.MinInt64))
}

func fill(r *rand.Rand, m protoreflect.Message, depth int) {
	if depth > 3 || m.Descriptor().ParentFile().Package() == "google.protobuf" {
		return
	}
	for fields, i := m.Descriptor().Fields(), 0; i < fields.Len(); i++ {
		fd := fields.Get(i)
		for range r.IntN(3) {
			switch {
			case fd.IsList():
				list := m.Mutable(fd).List()
				list.Append(anyValue(r, fd, list.NewElement, depth))
			case fd.IsMap():
				entries := m.Mutable(fd).Map()
				entries.Set(anyValue(r, fd.MapKey(), nil, depth).MapKey(), anyValue(r, fd.MapValue(), entries.NewValue, depth))
			default:
				m.Set(fd, anyValue(r, fd, func() protoreflect.Value { return m.NewField(fd) }, depth))
			}
		}
	}
}

var quotedNumber = regexp.MustCompile(`"(-?\d+)"`)

func TestEveryMessageIsWrittenAsProtobufWritesItButForItsIntegers(t *testing.T) {
	messages := 0
	for kind := range protoregistry.GlobalTypes.RangeMessages {
		if !strings.HasPrefix(string(kind.Descriptor().FullName()), "signalbox.") {
			continue
		}
		messages++
		for seed := range uint64(20) {
			m := kind.New()
			fill(rand.New(rand.NewPCG(seed, 0)), m, 0)
			standard, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(m.Interface())
			var want bytes.Buffer
			if err != nil || json.Compact(&want, quotedNumber.ReplaceAll(standard, []byte("$1"))) != nil {
				t.Fatalf("protojson wrote %s, %v", standard, err)
			}
			if got, err := apijson.Marshal(m.Interface()); err != nil || string(got) != want.String() {
				t.Fatalf("got  %s, %v\nwant %s", got, err, &want)
			}
		}
	}
	if messages < 50 {
		t.Errorf("only %d kinds of message were tried", messages)
	}
}

func TestTextThatIsNotUTF8IsNotWritten(t *testing.T) {
	if _, err := apijson.Marshal(&routerv1.GenerateResponse{Text: "\xff"}); err == nil || !strings.Contains(err.Error(), "GenerateResponse.text") {
		t.Errorf("got %v, want an error that names the field", err)
	}
}

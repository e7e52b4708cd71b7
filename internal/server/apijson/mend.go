package apijson

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/signalbox-router/signalbox/internal/config"
)

// jsonTexts are the string fields that hold a JSON document.
var jsonTexts = []protoreflect.FullName{
	"signalbox.router.v1.Tool.parameters",
	"signalbox.router.v1.ToolCall.arguments",
	"signalbox.router.v1.JsonFormat.schema",
	"signalbox.router.v1.ReplayRequest.policy",
}

// Field finds a field by either of its names. The error suggests another.
func Field(md protoreflect.MessageDescriptor, name string) (protoreflect.FieldDescriptor, error) {
	fields := md.Fields()
	known := make([]string, fields.Len())
	for i := range known {
		fd := fields.Get(i)
		if known[i] = fd.TextName(); name == known[i] || name == fd.JSONName() {
			return fd, nil
		}
	}
	return nil, fmt.Errorf("%.80q; %s", name, config.Suggest(name, known))
}

// EnumName returns the full name of a value that is written in any letter case,
// with or without its prefix: "firing" is ALERT_STATE_FIRING.
func EnumName(ed protoreflect.EnumDescriptor, written string) (string, error) {
	values := ed.Values()
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	var known []string
	for i := range values.Len() {
		name := string(values.Get(i).Name())
		short := strings.ToLower(strings.TrimPrefix(name, prefix))
		if strings.EqualFold(written, name) || strings.EqualFold(written, short) {
			return name, nil
		}
		if i > 0 {
			known = append(known, short)
		}
	}
	return "", fmt.Errorf("%.80q is not known; %s", written, config.Suggest(written, known))
}

// A fieldError is a fault that a mender can word better than protojson does.
type fieldError struct{ error }

// A mender copies a request, and respells for protojson what people write otherwise:
// enums, durations, and JSON documents that are not quoted.
type mender struct {
	in  *jsontext.Decoder
	out *jsontext.Encoder
}

func mend(body []byte, md protoreflect.MessageDescriptor) ([]byte, error) {
	var out bytes.Buffer
	repeats := jsontext.AllowDuplicateNames(true) // protojson names them
	m := mender{jsontext.NewDecoder(bytes.NewBuffer(body), repeats), jsontext.NewEncoder(&out, repeats)}
	if m.in.PeekKind() != '{' {
		return nil, errors.ErrUnsupported // protojson's error says what it is instead
	}
	if err := m.message(md); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(body[m.in.InputOffset():])) > 0 {
		return nil, errNotObject
	}
	return out.Bytes(), nil
}

func (m mender) message(md protoreflect.MessageDescriptor) error {
	return m.each('}', func() error {
		name, err := m.in.ReadToken()
		if err != nil {
			return err
		}
		fd, err := Field(md, name.String())
		if err != nil {
			return m.fault(fmt.Errorf("unknown field %w", err))
		}
		if err := m.out.WriteToken(name); err != nil {
			return err
		}
		if fd.IsList() && m.in.PeekKind() == '[' {
			return m.each(']', func() error { return m.value(fd) })
		}
		return m.value(fd)
	})
}

// each copies an object's or an array's brackets, and has member deal with what is between.
func (m mender) each(closing jsontext.Kind, member func() error) error {
	err := m.copyToken()
	for err == nil && m.in.PeekKind() != closing {
		err = member()
	}
	if err != nil {
		return err
	}
	return m.copyToken()
}

func (m mender) copyToken() error {
	token, err := m.in.ReadToken()
	if err != nil {
		return err
	}
	return m.out.WriteToken(token)
}

func (m mender) value(fd protoreflect.FieldDescriptor) error {
	kind, md := m.in.PeekKind(), fd.Message()
	switch {
	case kind == '"' && fd.Enum() != nil:
		return m.respell(func(written string) ([]byte, error) {
			name, err := EnumName(fd.Enum(), written)
			return []byte(`"` + name + `"`), err
		})
	case (kind == '"' || kind == '0') && md != nil && md.FullName() == "google.protobuf.Duration":
		return m.respell(duration)
	case kind == '{' && md != nil && !fd.IsMap() && md.ParentFile().Package() != "google.protobuf":
		return m.message(md)
	}
	raw, err := m.in.ReadValue()
	switch {
	case err != nil:
		return err
	case kind == '{' && slices.Contains(jsonTexts, fd.FullName()):
		return m.out.WriteToken(jsontext.String(string(raw)))
	}
	return m.out.WriteValue(raw)
}

func (m mender) respell(spell func(written string) ([]byte, error)) error {
	token, err := m.in.ReadToken()
	if err != nil {
		return err
	}
	value, err := spell(token.String())
	if err != nil {
		return m.fault(err)
	}
	return m.out.WriteValue(value)
}

func duration(written string) ([]byte, error) {
	var d config.Duration
	if err := d.UnmarshalText([]byte(written)); err != nil {
		return nil, err
	}
	return protojson.Marshal(durationpb.New(d.Std()))
}

func (m mender) fault(err error) error {
	return fieldError{fmt.Errorf("%.100s: %w", pathOf(m.in), err)}
}

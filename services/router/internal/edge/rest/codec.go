package rest

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

const (
	jsonType      = "application/json"
	jsonLinesType = "application/x-ndjson"
)

// A body is a request's body that has been read already. Only the codec sees its bytes, once.
type body struct{ data *[]byte }

func (*body) Read([]byte) (int, error) { return 0, io.EOF }
func (*body) Close() error             { return nil }

// codec is the gateway's [runtime.Marshaler] for every content type. Its
// embedded one is nil: the gateway calls only the methods below.
type codec struct{ runtime.Marshaler }

func (codec) ContentType(v any) string {
	if file, ok := v.(*httpbody.HttpBody); ok {
		return file.GetContentType()
	}
	return jsonType
}

func (codec) StreamContentType(any) string { return jsonLinesType }

// Delimiter is empty, because Marshal ends each line.
func (codec) Delimiter() []byte { return nil }

func (codec) Marshal(v any) ([]byte, error) {
	switch v := v.(type) {
	case *httpbody.HttpBody:
		return v.GetData(), nil
	case proto.Message:
		return line("", v, "\n")
	case map[string]any:
		if m, ok := v["result"].(proto.Message); ok {
			return line(`{"result":`, m, "}\n")
		}
	case map[string]proto.Message:
		return line(`{"error":`, v["error"], "}\n")
	}
	return nil, fmt.Errorf("a reply must be a message, not %T", v)
}

// usualLine has room for an answer of a few sentences, with its decision.
const usualLine = 1280

func line(before string, m proto.Message, after string) ([]byte, error) {
	data, err := apijson.Append(append(make([]byte, 0, usualLine), before...), m)
	return append(data, after...), err
}

func (codec) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(v any) error {
		// When the body is one field of the request, v points at that nil field.
		if field := reflect.ValueOf(v).Elem(); field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			v = field.Interface()
		}
		m, ok := v.(proto.Message)
		if !ok {
			return fmt.Errorf("a body must be a message, not %T", v)
		}
		b := r.(*body)
		defer jsondoc.FreeScratch(b.data) // the message has copies
		data := *b.data
		b.data = nil
		switch m.(type) {
		case *routerv1.ReceiveAlertsRequest:
			return apijson.UnmarshalForeign(data, m)
		case *routerv1.ClaimHandoffRequest: // its path has all that it needs
			if len(data) == 0 {
				return nil
			}
		}
		return apijson.Unmarshal(data, m)
	})
}

// The gateway has one query parser for the whole process, which this option sets.
func init() { runtime.NewServeMux(runtime.SetQueryParameterParser(&strictQuery{})) }

// strictQuery refuses unknown parameters. The gateway ignores them, so a misspelt
// filter would return everything.
type strictQuery struct{ runtime.DefaultQueryParser }

func (p *strictQuery) Parse(m proto.Message, values url.Values, filter *utilities.DoubleArray) error {
	for parameter, written := range values {
		field, err := apijson.Field(m.ProtoReflect().Descriptor(), parameter[:strings.IndexAny(parameter+".", ".[")])
		if err != nil {
			return fmt.Errorf("unknown query parameter %w", err)
		}
		for i, value := range written {
			if _, err := strconv.Atoi(value); err == nil || field.Enum() == nil {
				continue
			}
			if written[i], err = apijson.EnumName(field.Enum(), cmp.Or(value, "unspecified")); err != nil {
				return fmt.Errorf("%s: %w", field.TextName(), err)
			}
		}
	}
	return p.DefaultQueryParser.Parse(m, values, filter)
}

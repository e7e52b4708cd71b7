package apijson_test

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

func TestUnmarshalTakesWhatPeopleWrite(t *testing.T) {
	for _, tt := range []struct {
		into              proto.Message
		written, standard string
	}{
		{new(scorerv1.AddDocumentRequest), `{"text": "記憶體 <a>", "format": "html"}`, `{"text": "記憶體 <a>", "format": "FORMAT_HTML"}`},
		{new(tokensv1.ListAttemptsRequest), `{"intent": "Code_Review"}`, `{"intent": "CODE_REVIEW"}`},
		{new(tokensv1.CreateKeyRequest), `{"ttl": "30d"}`, `{"ttl": "2592000s"}`},
		{new(tokensv1.CreateKeyRequest), `{"ttl": 90}`, `{"ttl": "90s"}`},
		{new(routerv1.ReplayRequest), `{"policy": {"aliases": {}}}`, `{"policy": "{\"aliases\": {}}"}`},
		{
			new(routerv1.GenerateRequest),
			`{"seed": 9007199254740993, "reasoningEffort": "reasoning_effort_low", "context": null, "json": {"schema": {}},
				"tools": [{"parameters": {"b":1e400,"a":"\u00e9"}}, {"parameters": "{}"}], "messages": [{"tool_calls": [{"arguments": {}}]}]}`,
			`{"seed": "9007199254740993", "reasoning_effort": "REASONING_EFFORT_LOW", "json": {"schema": "{}"},
				"tools": [{"parameters": "{\"b\":1e400,\"a\":\"\\u00e9\"}"}, {"parameters": "{}"}], "messages": [{"tool_calls": [{"arguments": "{}"}]}]}`,
		},
	} {
		want := proto.Clone(tt.into)
		if err := protojson.Unmarshal([]byte(tt.standard), want); err != nil {
			t.Fatal(err)
		}
		if err := apijson.Unmarshal([]byte(tt.written), tt.into); err != nil || !proto.Equal(tt.into, want) {
			t.Errorf("%s was read as %v, %v; want %v", tt.written, tt.into, err, want)
		}
	}
}

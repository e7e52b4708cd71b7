// Package anthropic reads and writes Anthropic's Messages API, in both its versions.
//
// Only Claude can sign thinking, so another model's goes to the caller with an empty
// signature. The SDKs send such a block back as it is, and the Anthropic codec leaves
// it out if the conversation moves to Claude.
package anthropic

import (
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Messages is POST /v1/messages.
type Messages struct{ errorWriter }

// CountTokens is POST /v1/messages/count_tokens.
type CountTokens struct{ errorWriter }

var (
	_ dialect.Endpoint = Messages{}
	_ dialect.Streamer = Messages{}
	_ dialect.Endpoint = CountTokens{}
)

// Read implements [dialect.Endpoint].
func (Messages) Read(body jsondoc.Value, header http.Header, req *llm.Request) {
	reader{req}.request(body, header)
}

// Read implements [dialect.Endpoint].
func (CountTokens) Read(body jsondoc.Value, header http.Header, req *llm.Request) {
	reader{req}.request(body, header)
	req.Operation, req.Stream = llm.Count, false
}

// WriteReply implements [dialect.Endpoint].
func (CountTokens) WriteReply(e *jx.Encoder, _ *dialect.Head, reply *llm.Reply) {
	e.ObjStart()
	number(e, "input_tokens", reply.Usage.Input)
	e.ObjEnd()
}

func str(e *jx.Encoder, name, value string) {
	e.FieldStart(name)
	e.Str(value)
}

// text writes what a model said, which may not be valid UTF-8.
func text[S string | []byte](e *jx.Encoder, name string, value S) {
	e.FieldStart(name)
	e.Raw(jsondoc.Quote(value))
}

func strOrNull(e *jx.Encoder, name, value string) {
	if value != "" {
		text(e, name, value)
		return
	}
	e.FieldStart(name)
	e.Null()
}

func number(e *jx.Encoder, name string, value int) {
	e.FieldStart(name)
	e.Int(value)
}

func flag(e *jx.Encoder, name string, value bool) {
	e.FieldStart(name)
	e.Bool(value)
}

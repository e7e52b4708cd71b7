package ollama

import (
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Chat is POST /api/chat.
type Chat struct{ Errors }

// Read implements [dialect.Endpoint]. A request with no messages only asks that the
// model be loaded, and is no error.
func (Chat) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Model, req.Stream = readModel(body), true
	req.Source = llm.Source{Wire: llm.WireOllama, Body: body, Messages: body.Get("messages")}
	for name, v := range body.Members() {
		switch string(name) {
		case "messages":
			readMessages(v, req)
		case "tools":
			for _, tool := range v.Items() {
				req.Tools = append(req.Tools, readTool(tool.Require("function"), &req.Source))
			}
		default:
			readShared(name, v, req)
		}
	}
}

// readTool also mends what Go clients write for the fields that they leave unset,
// an empty type and nulls, which is no JSON Schema to other providers.
func readTool(function jsondoc.Value, src *llm.Source) llm.Tool {
	tool := openai.ReadFunction(function, src)
	var patch jsondoc.Patch
	schema := function.Get("parameters")
	for name, v := range schema.Members() {
		switch keyword := string(name); {
		case keyword == "type" && !openai.SaysSomething(v):
			patch.Replace(v, []byte(`"object"`))
		case v.Present():
		case keyword == "properties":
			patch.Replace(v, []byte("{}"))
		case keyword == "required" || keyword == "items" || keyword == "$defs":
			patch.Remove(v)
		}
	}
	if !patch.Empty() {
		var e jx.Encoder
		patch.Encode(&e, schema)
		tool.Schema = e.Bytes()
	}
	return tool
}

// WriteReply implements [dialect.Endpoint].
func (Chat) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	(&writer{head: head, chat: true}).whole(e, reply)
}

// NewStream implements [dialect.Streamer].
func (Chat) NewStream(head *dialect.Head) dialect.StreamWriter {
	return &stream{writer: writer{head: head, chat: true}}
}

package ollama

import (
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Generate is POST /api/generate, which is answered as a chat of one turn.
type Generate struct{ Errors }

// Read implements [dialect.Endpoint]. A request with no prompt only asks that the
// model be loaded, and has no messages.
func (Generate) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Model, req.Stream = readModel(body), true
	req.Source = llm.Source{Wire: llm.WireOllamaGenerate, Body: body}
	for name, v := range body.Members() {
		switch string(name) {
		case "prompt", "system", "images":
		case "context":
			if v.First().Exists() {
				v.Fail("holds one model's token ids, and cannot be routed; keep a conversation with /api/chat")
			}
		case "raw", "template", "suffix":
			if openai.SaysSomething(v) && string(v.Raw()) != "false" {
				v.Fail("depends on one model's template, and cannot be routed; leave it out, or call Ollama directly")
			}
		default:
			readShared(name, v, req)
		}
	}
	system := body.Get("system").Text()
	parts := appendImages(llm.AppendText(nil, llm.PartText, body.Get("prompt").Text()), body.Get("images"))
	if len(parts) == 0 {
		return
	}
	if !system.Empty() {
		req.Messages = append(req.Messages, llm.Message{Role: llm.System, Parts: []llm.Part{{Text: system}}, Index: -1})
	}
	req.Messages = append(req.Messages, llm.Message{Parts: parts})
}

// WriteReply implements [dialect.Endpoint].
func (Generate) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	(&writer{head: head}).whole(e, reply)
}

// NewStream implements [dialect.Streamer].
func (Generate) NewStream(head *dialect.Head) dialect.StreamWriter {
	return &stream{writer: writer{head: head}}
}

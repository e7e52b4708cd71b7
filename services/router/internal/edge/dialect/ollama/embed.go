package ollama

import (
	"net/http"
	"time"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Embed is POST /api/embed.
type Embed struct{ Errors }

// Read implements [dialect.Endpoint].
func (Embed) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Operation, req.Model = llm.Embed, readModel(body)
	req.Source = llm.Source{Wire: llm.WireOllama, Body: body}
	for name, v := range body.Members() {
		switch string(name) {
		case "model", "input":
		case "dimensions":
			if req.Dimensions = v.Int(); req.Dimensions < 0 {
				v.Fail("must not be negative")
			}
		case "truncate":
			if v.Bool() {
				req.Source.Unmap("truncate")
			}
		case "options":
			for name, option := range v.Members() {
				openai.Unmap(&req.Source, "options.", name, option)
			}
		default:
			unknown(&req.Source, "", name, v)
		}
	}
	readInputs(body.Require("input"), req)
}

func readInputs(input jsondoc.Value, req *llm.Request) {
	add := func(v jsondoc.Value) {
		req.Messages = append(req.Messages, llm.Message{Parts: []llm.Part{{Text: v.Text()}}, Index: len(req.Messages)})
	}
	if !openai.SaysSomething(input) {
		input.Fail("must not be empty")
	}
	if input.Kind() != jsondoc.Array {
		add(input)
		return
	}
	req.Source.Messages = input
	for _, item := range input.Items() {
		if add(item); !item.Present() {
			item.Fail("must be a string, not null")
		}
	}
}

// WriteReply implements [dialect.Endpoint].
func (Embed) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	e.ObjStart()
	openai.Field(e, "model", head.Model)
	e.FieldStart("embeddings")
	e.ArrStart()
	for _, vector := range reply.Vectors {
		e.ArrStart()
		for _, x := range vector {
			e.Float32(x)
		}
		e.ArrEnd()
	}
	e.ArrEnd()
	openai.Count(e, "total_duration", time.Since(head.Started).Nanoseconds())
	openai.Count(e, "prompt_eval_count", reply.Usage.Input)
	e.ObjEnd()
}

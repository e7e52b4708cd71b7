package openai

import (
	"encoding/binary"
	"math"
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// mostInputs is how many inputs OpenAI takes in one request.
const mostInputs = 2048

// Embeddings is POST /v1/embeddings.
type Embeddings struct{ Errors }

// Read implements [dialect.Endpoint].
func (Embeddings) Read(body jsondoc.Value, _ http.Header, req *llm.Request) {
	req.Operation, req.Model = llm.Embed, ReadModel(body)
	req.Source = llm.Source{Wire: llm.WireOpenAI, Body: body}
	readInputs(body.Require("input"), req)
	for name, v := range body.Members() {
		switch string(name) {
		case "model", "input":
		case "dimensions":
			req.Dimensions = ReadPositive(v)
		case "encoding_format":
			if v.Present() && !v.Is("float") && !v.Is("base64") {
				v.Fail("must be float or base64")
			}
		default:
			Unmap(&req.Source, "", name, v)
		}
	}
}

func readInputs(input jsondoc.Value, req *llm.Request) {
	// A list of numbers is one input.
	if input.Kind() != jsondoc.Array || input.First().Kind() == jsondoc.Number {
		readInput(input, req)
		return
	}
	count := input.Len()
	if count == 0 || count > mostInputs {
		input.Fail("must hold from 1 to %d inputs", mostInputs)
		return
	}
	req.Source.Messages, req.Messages = input, make([]llm.Message, 0, count)
	for _, item := range input.Items() {
		readInput(item, req)
	}
}

func readInput(input jsondoc.Value, req *llm.Request) {
	var text jsondoc.Text
	if input.Kind() == jsondoc.Array && input.First().Kind() == jsondoc.Number {
		req.Source.Opaque = true
		Untranslatable(&req.Source, "input given as token ids (send text; in LangChain, set check_embedding_ctx_length=False)", jsondoc.Value{})
	} else if text = input.Text(); text.Empty() {
		input.Fail("must not be empty")
	}
	req.Messages = append(req.Messages, llm.Message{Parts: []llm.Part{{Text: text}}, Index: len(req.Messages)})
}

// WriteReply implements [dialect.Endpoint].
func (Embeddings) WriteReply(e *jx.Encoder, head *dialect.Head, reply *llm.Reply) {
	packed := head.Request.Source.Body.Get("encoding_format").Is("base64")
	e.ObjStart()
	Field(e, "object", "list")
	e.FieldStart("data")
	e.ArrStart()
	for i, vector := range reply.Vectors {
		e.ObjStart()
		Field(e, "object", "embedding")
		Count(e, "index", i)
		e.FieldStart("embedding")
		writeVector(e, vector, packed)
		e.ObjEnd()
	}
	e.ArrEnd()
	Field(e, "model", head.Model)
	e.FieldStart("usage")
	e.ObjStart()
	Count(e, "prompt_tokens", reply.Usage.Input)
	Count(e, "total_tokens", reply.Usage.Input)
	e.ObjEnd()
	e.ObjEnd()
}

func writeVector(e *jx.Encoder, vector []float32, packed bool) {
	if packed {
		data := make([]byte, 0, 4*len(vector))
		for _, x := range vector {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
		}
		e.Base64(data)
		return
	}
	e.ArrStart()
	for _, x := range vector {
		e.Float32(x)
	}
	e.ArrEnd()
}

package openai

import (
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func encodeEmbed(e *jx.Encoder, call *provider.Call) {
	req := call.Request
	if call.Relay {
		var patch jsondoc.Patch
		setString(&patch, req.Source.Body, "model", call.Name)
		patch.Encode(e, req.Source.Body)
		return
	}
	e.ObjStart()
	e.FieldStart("model")
	e.Str(call.Name)
	e.FieldStart("input")
	e.ArrStart()
	for i := range req.Messages {
		llm.JoinText(req.Messages[i].Parts).Encode(e)
	}
	e.ArrEnd()
	if req.Dimensions > 0 {
		e.FieldStart("dimensions")
		e.Int(req.Dimensions)
	}
	e.ObjEnd()
}

// decodeVectors checks that each input got one vector, and decodes them unless they are relayed.
func decodeVectors(call *provider.Call, data jsondoc.Value, reply *llm.Reply) error {
	inputs := len(call.Request.Messages)
	if err := provider.CheckVectors(call, data); err != nil {
		return err
	}
	ordered := make([]jsondoc.Value, inputs)
	for i, item := range data.Items() {
		if index := item.Get("index"); index.Present() {
			i = index.Int()
		}
		embedding := item.Get("embedding")
		if i < 0 || i >= inputs || ordered[i].Exists() || !hasContent(embedding) {
			return llm.Failf(llm.Malformed, "the reply's vector %d is empty, repeated or out of range", i)
		}
		ordered[i] = embedding
	}
	if !call.Relay {
		reply.Vectors = make([][]float32, inputs)
		for i, embedding := range ordered {
			reply.Vectors[i] = vectorOf(embedding)
		}
	}
	return nil
}

func vectorOf(embedding jsondoc.Value) []float32 {
	if embedding.Kind() != jsondoc.String {
		return provider.Vector(embedding)
	}
	packed, err := base64.StdEncoding.AppendDecode(nil, embedding.Bytes())
	vector := make([]float32, len(packed)/4)
	if _, short := binary.Decode(packed, binary.LittleEndian, vector); err != nil || short != nil || len(packed)%4 != 0 {
		embedding.Fail("is not base64 of 32-bit numbers")
	}
	for _, x := range vector {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			embedding.Fail("holds a number that is not finite")
		}
	}
	return vector
}

// Package openai speaks Chat Completions and Embeddings to OpenAI and to servers that
// imitate it, such as vLLM and llama.cpp.
//
// Such servers differ in what they accept and in how well they keep the format. A
// request is fitted to the model that gets it, and a relayed reply is mended until the
// strictest client takes it. What needs no mending passes byte for byte.
package openai

import (
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Codec is the [provider.Codec] for a base URL that ends in /v1.
type Codec struct{}

// Wire implements [provider.Codec].
func (Codec) Wire() llm.Wire { return llm.WireOpenAI }

// Framing implements [provider.Codec].
func (Codec) Framing() provider.Framing { return provider.SSE }

// ProbePath is the model list, because vLLM and llama.cpp serve no single model.
func (Codec) ProbePath(string) string { return "/models" }

// Authorize implements [provider.Codec].
func (Codec) Authorize(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

// Encode implements [provider.Codec].
func (Codec) Encode(e *jx.Encoder, call *provider.Call) (provider.Envelope, error) {
	switch call.Request.Operation {
	case llm.Count:
		return provider.Envelope{}, llm.Failf(llm.Unsupported, "an OpenAI-compatible server cannot count tokens")
	case llm.Embed:
		encodeEmbed(e, call)
		return provider.Envelope{Path: "/embeddings"}, nil
	}
	w := writer{Writer: provider.Writer{E: e}, call: call, req: call.Request, model: traitsOf(call)}
	if call.Relay {
		w.relay()
	} else {
		w.translate()
	}
	return provider.Envelope{Path: "/chat/completions", Dropped: w.Dropped}, w.Err
}

// A writer makes the body of one chat call.
type writer struct {
	provider.Writer
	call  *provider.Call
	req   *llm.Request
	model traits
}

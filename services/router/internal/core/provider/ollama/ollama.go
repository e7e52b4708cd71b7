// Package ollama is the codec for Ollama's native API, the only one of its APIs that
// can be told not to cut a prompt.
//
// Every call, relayed or not, has the model's one num_ctx, because a change reloads
// the model, and has truncation and context shifting off. The model sees the whole
// prompt, or the call fails as a context overflow.
package ollama

import (
	"net/http"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Codec is the [provider.Codec] for Ollama.
type Codec struct{}

// Wire implements [provider.Codec].
func (Codec) Wire() llm.Wire { return llm.WireOllama }

// Framing implements [provider.Codec].
func (Codec) Framing() provider.Framing { return provider.NDJSON }

// ProbePath is the version, because no GET asks about one model.
func (Codec) ProbePath(string) string { return "/api/version" }

// Authorize implements [provider.Codec]. Only the hosted service, or a proxy, wants a key.
func (Codec) Authorize(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

// Encode implements [provider.Codec].
func (Codec) Encode(e *jx.Encoder, call *provider.Call) (provider.Envelope, error) {
	w := writer{Writer: provider.Writer{E: e}, call: call, req: call.Request}
	switch {
	case w.req.Operation == llm.Count:
		w.Refuse("Ollama cannot count tokens")
	case call.Relay:
		w.relay()
	case w.req.Operation == llm.Embed:
		w.embed()
	default:
		w.chat()
	}
	path := "/api/chat"
	if w.req.Operation == llm.Embed {
		path = "/api/embed"
	}
	return provider.Envelope{Path: path, Dropped: w.Dropped}, w.Err
}

// A writer makes the body of one call.
type writer struct {
	provider.Writer
	call *provider.Call
	req  *llm.Request
}

var no = []byte("false")

// mayThink is false for a model that would reject any think but false.
func (w *writer) mayThink() bool { return !w.call.CannotThink && !w.call.DropThinking }

// Package gemini is the codec for the Gemini Developer API.
//
// No client dialect speaks it, so every call is translated. Gemini wants each tool
// call back with the signature that it gave it. Clients drop fields that they do not
// know, so the signature travels inside the call's id.
package gemini

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Codec is the [provider.Codec] for Gemini.
type Codec struct{}

// Wire implements [provider.Codec].
func (Codec) Wire() llm.Wire { return llm.WireGemini }

// Framing implements [provider.Codec].
func (Codec) Framing() provider.Framing { return provider.SSE }

// ProbePath implements [provider.Codec].
func (Codec) ProbePath(model string) string { return pathOf(model) }

// Authorize puts the key in a header, never in the URL, which errors quote.
func (Codec) Authorize(h http.Header, key string) {
	if key != "" {
		h.Set("X-Goog-Api-Key", key)
	}
}

// bareID allows for an id as Google's model list spells it.
func bareID(model string) string { return strings.TrimPrefix(model, "models/") }

func pathOf(model string) string { return "/v1beta/models/" + url.PathEscape(bareID(model)) }

// Encode implements [provider.Codec].
func (Codec) Encode(e *jx.Encoder, call *provider.Call) (provider.Envelope, error) {
	w := writer{Writer: provider.Writer{E: e}, call: call, req: call.Request, model: bareID(call.Name)}
	var method, query string
	e.ObjStart()
	switch {
	case w.req.Operation == llm.Embed:
		method = ":batchEmbedContents"
		w.embed()
	case w.req.Operation == llm.Count:
		// Only this form counts the system prompt and the tools too.
		method = ":countTokens"
		w.Object("generateContentRequest")
		w.Str("model", "models/"+w.model)
		w.generate()
		e.ObjEnd()
	case w.req.Stream:
		method, query = ":streamGenerateContent", "alt=sse"
		w.generate()
	default:
		method = ":generateContent"
		w.generate()
	}
	e.ObjEnd()
	return provider.Envelope{Path: pathOf(w.model) + method, Query: query, Dropped: w.Dropped}, w.Err
}

// A writer makes the body of one call.
type writer struct {
	provider.Writer
	call  *provider.Call
	req   *llm.Request
	model string
}

func (w *writer) generate() {
	w.conversation(w.arrange())
	w.tools()
	w.config()
	w.DropCacheMarks(w.req)
}

func (w *writer) embed() {
	const largestBatch = 100
	if n := len(w.req.Messages); n > largestBatch {
		w.Refuse("Gemini embeds at most %d inputs in one call, and this has %d; send them in smaller batches", largestBatch, n)
		return
	}
	w.List("requests")
	for i := range w.req.Messages {
		w.E.ObjStart()
		w.Str("model", "models/"+w.model)
		w.Object("content")
		w.List("parts")
		w.textPart(llm.JoinText(w.req.Messages[i].Parts))
		w.E.ArrEnd()
		w.E.ObjEnd()
		w.Limit("outputDimensionality", w.req.Dimensions)
		w.E.ObjEnd()
	}
	w.E.ArrEnd()
}

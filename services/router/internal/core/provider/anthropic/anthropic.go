// Package anthropic is the codec for Anthropic's Messages API.
//
// Callers ask for "auto", so they cannot know which Claude will answer. Whatever
// that model would reject is adapted, or dropped and named, in relayed requests
// too. The encoding of a conversation only grows as the conversation does, because
// both the prompt cache and signed thinking depend on an unchanged prefix.
package anthropic

import (
	"net/http"
	"net/url"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

const (
	versionHeader = "Anthropic-Version"
	// firstVersion is the API version of translated calls, and the last to take sampling values.
	firstVersion = "2023-06-01"
)

// Codec is the [provider.Codec] for Anthropic.
type Codec struct{}

var _ provider.Codec = Codec{}

// Wire implements [provider.Codec].
func (Codec) Wire() llm.Wire { return llm.WireAnthropic }

// Framing implements [provider.Codec].
func (Codec) Framing() provider.Framing { return provider.SSE }

// ProbePath implements [provider.Codec].
func (Codec) ProbePath(model string) string { return "/v1/models/" + url.PathEscape(model) }

// Authorize implements [provider.Codec].
func (Codec) Authorize(h http.Header, key string) {
	h.Set(versionHeader, firstVersion)
	if key != "" {
		h.Set("X-Api-Key", key)
	}
}

// Encode implements [provider.Codec].
func (Codec) Encode(e *jx.Encoder, call *provider.Call) (provider.Envelope, error) {
	envelope := provider.Envelope{Path: "/v1/messages"}
	switch call.Request.Operation {
	case llm.Embed:
		return envelope, llm.Failf(llm.Unsupported, "Anthropic has no embedding models")
	case llm.Count:
		envelope.Path += "/count_tokens"
	}
	base := encoding{Writer: provider.Writer{E: e}, call: call, req: call.Request, model: modelOf(call.Name)}
	if call.Relay {
		r := relay{encoding: base, body: call.Request.Source.Body}
		r.write()
		envelope.Header, envelope.Dropped = call.Request.Source.Header, r.Dropped
		return envelope, nil
	}
	t := translation{encoding: base}
	err := t.write()
	envelope.Dropped = t.Dropped
	return envelope, err
}

// An encoding is what relaying and translating a call have in common.
type encoding struct {
	provider.Writer
	call  *provider.Call
	req   *llm.Request
	model model
	ids   toolIDs
}

// maxTokens returns the cap, which the API requires. The default leaves room for
// thinking, and is within the limit of every Claude in service.
func (c *encoding) maxTokens() int {
	const usual = 32_000
	switch limit := c.call.Model.MaxOutput; {
	case c.call.MaxTokens > 0:
		return c.call.MaxTokens
	case limit > 0:
		return min(usual, limit)
	}
	return usual
}

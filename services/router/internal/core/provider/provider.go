// Package provider defines how the neutral form is written to a provider and read
// back from it. Its subpackages are the four codecs.
//
// Codecs make no network calls and keep no state between calls. When the caller
// speaks the provider's own format a codec relays: the request is the caller's body
// with only the needed fields changed, and the reply goes back as it came.
package provider

import (
	"net/http"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// A Codec speaks one kind of provider's API. Its errors are [*llm.Failure].
type Codec interface {
	// Wire is the format that the codec can relay.
	Wire() llm.Wire
	// Authorize adds the key, which may be empty, and the headers that every call needs.
	Authorize(h http.Header, key string)
	// ProbePath is a GET that shows whether the model is up, and costs no tokens.
	ProbePath(model string) string

	// Encode writes the body of a call. The same call always gives the same bytes.
	// It fails with [llm.Unsupported] for an operation or content that the provider
	// cannot take and that cannot be dropped without changing the meaning.
	Encode(e *jx.Encoder, call *Call) (Envelope, error)
	// Decode reads a whole 200 reply, using doc to index it. The reply may share
	// memory with body. Usage is filled in even when it fails.
	Decode(call *Call, body []byte, doc *jsondoc.Doc, reply *llm.Reply) error
	// Framing is how the provider's streams are divided into events.
	Framing() Framing
	// NewDecoder returns the decoder for one streamed 200 reply, which keeps
	// outcome up to date.
	NewDecoder(call *Call, outcome *llm.Outcome) Decoder
	// Classify reads a reply with any other status. Retry-After headers are read for it.
	Classify(status int, body []byte) *llm.Failure
}

// A Decoder reads the events of one stream, in order.
type Decoder interface {
	// Event appends the event's content to frame.Pieces and, when relaying, sets
	// frame.Raw. Both may share memory with the event, but not with doc's index or
	// a buffer that a later event reuses. done means that it was the last event.
	Event(event Event, doc *jsondoc.Doc, frame *llm.Frame) (done bool, err error)
	// End is called when the body ends before a last event. It fails unless that is
	// a proper end for this provider, and may add closing bytes to frame.Raw.
	End(frame *llm.Frame) error
}

// A Call is a request on its way to one model.
type Call struct {
	Request *llm.Request
	Model   *config.Model
	// Name is the model's id as it must be sent.
	Name string
	// Relay means that the caller speaks this provider's format.
	Relay bool
	// MaxTokens is the output cap to send, which a budget or the model's own limit
	// may have set or lowered. Zero is none.
	MaxTokens int
	// Cooler asks, on a retry, for [CoolTemperature] where the model takes a temperature.
	Cooler bool
	// DropThinking leaves the history's thinking out, after a failure with StaleThinking.
	DropThinking bool

	// Window is Ollama's num_ctx for this model, the same on every call.
	Window int
	// CannotThink means that Ollama lists the model's capabilities, and thinking is not one.
	CannotThink bool
}

// ForcesTool reports whether the answer has to be a call of one of the request's tools.
func (c *Call) ForcesTool() bool {
	return len(c.Request.Tools) > 0 && c.Request.ToolChoice.Mode == llm.ToolsRequired
}

// CoolTemperature is the temperature of a retry, unless the caller's is lower.
const CoolTemperature = 0.2

// Temperature returns the JSON number to send to a model that takes one, or nil.
func (c *Call) Temperature() []byte {
	asked := c.Request.Sampling.Temperature
	if !c.Cooler {
		return asked
	}
	if t, err := strconv.ParseFloat(string(asked), 64); err == nil && t <= CoolTemperature {
		return asked
	}
	return strconv.AppendFloat(nil, CoolTemperature, 'f', -1, 64)
}

// An Envelope is what goes with a body.
type Envelope struct {
	// Path follows the provider's base URL, and Query is its raw query, if any.
	Path, Query string
	// Header is added to, and wins over, what [Codec.Authorize] sets.
	Header http.Header
	// Dropped names the fields that the codec left out. The request's own Unmapped
	// fields are reported for it.
	Dropped []string
}

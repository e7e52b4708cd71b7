package upstream

import (
	"context"
	"errors"
	"slices"

	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Prepare readies a checked request for this model, and sends none of it. It is the
// one door to the cloud: it fails for a local-only request unless the model is
// local, whatever the plan said. promptTokens is a high estimate.
func (e *Endpoint) Prepare(ctx context.Context, verdict *privacy.Verdict, promptTokens int) (*Exchange, *Failure) {
	x := &Exchange{endpoint: e, Local: e.Model.Local}
	x.call = provider.Call{Model: e.Model, Name: e.Model.ID, Window: e.Model.ContextWindow}
	if e.server.watcher != nil {
		private := verdict.LocalOnly() || x.Local && verdict.HasPrivateQuote()
		if failure := x.consultOllama(ctx, private, promptTokens); failure != nil {
			return nil, failure
		}
	}
	req, ok := verdict.For(x.Local)
	if !ok {
		return nil, OwnFailure(llm.Unsupported, "it forwards prompts to a cloud")
	}
	x.call.Request, x.call.Relay = req, req.Source.Wire == e.server.codec.Wire()
	return x, nil
}

// consultOllama fits the call to what the server has. A loopback Ollama can still
// forward a prompt, so a local-only one goes only to a model that is known not to.
func (x *Exchange) consultOllama(ctx context.Context, localOnly bool, promptTokens int) *Failure {
	s, m := x.endpoint.server, x.endpoint.Model
	inventory := s.watcher.Current()
	if localOnly || inventory == nil {
		fresh, err := s.watcher.Fresh(ctx)
		if err == nil {
			inventory = fresh
		} else if localOnly {
			return noInventory(err)
		}
	}
	if inventory == nil { // the call itself will show what is wrong
		return nil
	}
	installed, _ := inventory.Model(m.ID)
	x.Local = x.Local && !installed.Remote
	x.call.Window = inventory.Window(m)
	x.call.CannotThink = installed.CapabilitiesKnown && !installed.Thinking
	if inventory.Version != "" && !inventory.CanRefuseTruncation() && promptTokens > x.call.Window {
		return OwnFailure(llm.ContextOverflow, "this Ollama would cut the prompt; upgrade it to v0.12.6 or later")
	}
	if !localOnly {
		return nil
	}
	var err error
	if x.call.Name, err = inventory.LocalName(m.ID); errors.Is(err, ollama.ErrNotInstalled) {
		return OwnFailure(llm.ModelNotFound, "it is not installed")
	} else if err != nil { // it may still take the request without its private quotes
		x.Local, x.call.Name = false, m.ID
	}
	return nil
}

// Options are what differs between the attempts of one request.
type Options struct {
	// MaxTokens is the output cap to send. Zero is none.
	MaxTokens int
	// Cooler lowers the temperature, because the last answer was malformed.
	Cooler bool
	// DropThinking means that the provider rejected the thinking in the history.
	DropThinking bool
}

// Encode writes the body, and returns the fields that it had to leave out.
func (x *Exchange) Encode(options Options) (dropped []string, failure *Failure) {
	x.call.MaxTokens, x.call.Cooler, x.call.DropThinking = options.MaxTokens, options.Cooler, options.DropThinking
	x.body = newBody()
	var err error
	if x.envelope, err = x.endpoint.server.codec.Encode(&x.body.encoder, &x.call); err != nil {
		failure = x.classify(err)
		failure.Own = true
		return nil, failure
	}
	if unmapped := x.call.Request.Source.Unmapped; !x.call.Relay && len(unmapped) > 0 {
		return slices.Concat(unmapped, x.envelope.Dropped), nil
	}
	return x.envelope.Dropped, nil
}

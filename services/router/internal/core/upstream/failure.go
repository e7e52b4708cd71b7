package upstream

import (
	"context"
	"errors"
	"net"

	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// A Failure is why an exchange gave no answer. The provider's key is not in it.
type Failure struct {
	llm.Failure
	// Own means that Signalbox worded Message, which then quotes no prompt.
	Own bool
	// Unreachable means that no connection could be made.
	Unreachable bool
	// NoList means that an Ollama answers, but does not show which of its models stay local.
	NoList bool
}

// Word names the failure in a header.
func (f *Failure) Word() string {
	switch {
	case f.Unreachable:
		return "unreachable"
	case f.NoList:
		return "no_model_list"
	}
	return f.Class.String()
}

// Explain words the failure without quoting the provider.
func (f *Failure) Explain() string {
	if f.Own {
		return f.Message
	}
	return f.Class.String()
}

// OwnFailure makes a failure that Signalbox words. The message must quote no prompt.
func OwnFailure(class llm.Class, message string) *Failure {
	return &Failure{Failure: llm.Failure{Class: class, Message: message}, Own: true}
}

func unreachable() *Failure {
	f := OwnFailure(llm.Unavailable, "it is not reachable")
	f.Unreachable = true
	return f
}

// noInventory reads why an Ollama's models are not known.
func noInventory(err error) *Failure {
	if !errors.Is(err, ollama.ErrNoList) {
		return unreachable()
	}
	f := OwnFailure(llm.Unavailable, ollama.ErrNoList.Error())
	f.NoList = true
	if answer, ok := errors.AsType[*ollama.StatusError](err); ok {
		f.Status = answer.Status
	}
	return f
}

var errSilent = errors.New("the provider was silent for too long")

// classify reads an error of the codec or of the connection.
func (x *Exchange) classify(err error) *Failure {
	if f, ok := errors.AsType[*llm.Failure](err); ok {
		failure := &Failure{Failure: *f, Own: f.Fixed || f == provider.ErrEventTooLarge}
		s := x.endpoint.server
		failure.Message, failure.Code, failure.Param = s.scrub(f.Message), s.scrub(f.Code), s.scrub(f.Param)
		return failure
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return unreachable()
	}
	if x.ctx != nil && errors.Is(context.Cause(x.ctx), errSilent) {
		return OwnFailure(llm.TimedOut, "it did not answer in time")
	}
	failure := OwnFailure(llm.Unavailable, "the connection broke")
	failure.Code = x.endpoint.server.scrub(err.Error())
	return failure
}

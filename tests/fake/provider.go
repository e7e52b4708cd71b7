// Package fake serves stand-ins for Ollama, Gemini, Anthropic and
// OpenAI-compatible servers on loopback.
//
// A fake is strict: it turns down what the real service turns down, with that
// service's status and body, so a translation that passes here is not merely
// one that a lenient mock let through. Tests drive every kind through one API,
// in terms of [Request] and [Reply]. A [Provider] is safe for concurrent use.
package fake

import (
	"context"
	"net"
	"net/http"

	"sync"
	"sync/atomic"
	"testing"

	"github.com/signalbox-router/signalbox/internal/porttest"
)

// A Kind is a wire protocol, spelled as a provider's "kind" in the configuration.
type Kind string

// The kinds of provider.
const (
	Ollama    Kind = "ollama"
	Gemini    Kind = "gemini"
	Anthropic Kind = "anthropic"
	OpenAI    Kind = "openai"
)

// Kinds lists every kind, for table-driven tests.
var Kinds = []Kind{Ollama, Gemini, Anthropic, OpenAI}

// A Flavour is a server that speaks OpenAI's protocol with habits of its own.
// The zero value is OpenAI itself.
type Flavour string

// Both flavours ignore unknown fields, show their reasoning and use numeric error codes.
const (
	VLLM     Flavour = "vllm"
	LlamaCpp Flavour = "llama.cpp"
)

// Options configure a [Provider]. The zero value is a usable server.
type Options struct {
	// Key is the only API key accepted. Empty accepts any, or none.
	Key string
	// Models are the models served. The default is the kind's current ones.
	Models []Model
	// Window is the context length, in tokens, of models that set none. For
	// Ollama it is the trained maximum: a request without num_ctx gets 4,096.
	Window int
	// Flavour applies to the OpenAI kind.
	Flavour Flavour
	// Version is Ollama's version, 0.24.0 by default. Before 0.18.0 it knows no
	// ":local" suffix, and before 0.12.6 it ignores "truncate" in a chat.
	Version string
	// NoCloud makes Ollama refuse to forward, as OLLAMA_NO_CLOUD=1 does.
	NoCloud bool
}

// A Provider is a running fake server.
type Provider struct {
	Kind Kind
	// URL is the base URL to configure a client with. For the OpenAI kind it
	// ends in /v1; for the others it has no path.
	URL string

	t       testing.TB
	opts    Options
	dialect dialect
	handler http.Handler
	addr    string
	serial  atomic.Int64 // numbers replies and tool calls

	mu          sync.Mutex
	server      *http.Server // nil while stopped
	models      []Model
	script      []Reply
	respond     func(Request) Reply
	lookupFault Fault
	log         []*Call
	inFlight    int
	maxInFlight int
}

// New starts a fake of the given kind, and stops it when the test ends.
func New(t testing.TB, kind Kind, opts Options) *Provider {
	t.Helper()
	p := &Provider{Kind: kind, t: t, opts: opts, addr: porttest.Reserve(t)}
	basePath := ""
	switch kind {
	case Ollama:
		p.dialect = &ollama{Provider: p}
	case Gemini:
		p.dialect = gemini{p}
	case Anthropic:
		p.dialect = anthropic{p}
	case OpenAI:
		p.dialect, basePath = openAI{p}, "/v1"
	default:
		t.Fatalf("fake: unknown kind %q", kind)
	}
	if opts.Models == nil {
		opts.Models = Named(stock[kind].models...)
	}
	p.SetModels(opts.Models...)
	p.handler = p.newMux()
	p.Start()
	t.Cleanup(p.Stop)
	p.URL = "http://" + p.addr + basePath
	return p
}

// Start listens again, on the same port, after [Provider.Stop].
func (p *Provider) Start() {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.server != nil {
		return
	}
	l, err := net.Listen("tcp", p.addr)
	if err != nil {
		p.t.Fatalf("fake %s: %v", p.Kind, err)
	}
	server := &http.Server{Handler: p.handler}
	// Close frees the port only once Serve has taken the listener over.
	serving := make(chan struct{})
	server.BaseContext = func(net.Listener) context.Context {
		close(serving)
		return context.Background()
	}
	go func() { _ = server.Serve(l) }()
	<-serving
	p.server = server
}

// Stop drops every connection and refuses new ones. The record of calls is kept.
func (p *Provider) Stop() {
	p.mu.Lock()
	server := p.server
	p.server = nil
	p.mu.Unlock()
	if server != nil {
		_ = server.Close()
	}
}

// Script queues replies for the next valid chat calls, one each. Later calls
// go to the function given to [Provider.Respond], or to the built-in model.
func (p *Provider) Script(replies ...Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = append(p.script, replies...)
}

// Respond has f answer every valid chat, embed and count call that no script
// covers. It may be called concurrently. Nil restores the built-in model.
func (p *Provider) Respond(f func(Request) Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.respond = f
}

// Always answers every call that no script covers with the same reply.
func (p *Provider) Always(reply Reply) {
	p.Respond(func(Request) Reply { return reply })
}

// FailLookups makes model lists and other free calls fail. The empty fault mends them.
func (p *Provider) FailLookups(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lookupFault = fault
}

func (p *Provider) nextReply(req Request) Reply {
	p.mu.Lock()
	respond := p.respond
	var reply Reply
	switch {
	case req.Op == Lookup:
		reply, respond = Reply{Fault: p.lookupFault}, nil
	case req.Op == Chat && len(p.script) > 0:
		reply, respond, p.script = p.script[0], nil, p.script[1:]
	}
	p.mu.Unlock()
	if respond != nil {
		return respond(req)
	}
	return reply
}

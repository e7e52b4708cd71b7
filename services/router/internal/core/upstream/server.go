// Package upstream makes the calls to providers, and tracks each model's health.
//
// It is the only package that sends a request to a target, and it takes requests only
// from a [privacy.Verdict]. It never retries and never follows a redirect.
package upstream

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/gemini"
	ollamacodec "github.com/signalbox-router/signalbox/services/router/internal/core/provider/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/openai"
)

var codecs = map[config.Kind]provider.Codec{
	config.KindOllama:    ollamacodec.Codec{},
	config.KindGemini:    gemini.Codec{},
	config.KindAnthropic: anthropic.Codec{},
	config.KindOpenAI:    openai.Codec{},
}

// A server is what the models of one provider share.
type server struct {
	provider  *config.Provider
	codec     provider.Codec
	transport Transport
	// header is shared by every call, and never changed.
	header http.Header

	// These two are nil except on Ollama, where one GPU serves every model.
	watcher *ollama.Watcher
	gpu     *admit.Limiter
}

// newServer keeps what it can of the provider's server under the policy before, which may be nil.
func (f *Fleet) newServer(p *config.Provider, old *server) *server {
	s := &server{provider: p, codec: codecs[p.Kind], header: http.Header{
		"Content-Type": {"application/json"},
		"User-Agent":   {"signalbox"},
	}}
	s.codec.Authorize(s.header, string(p.Key))
	if old != nil && old.provider.SameServer(p) {
		s.transport = old.transport
	} else {
		s.transport = f.transport(p)
	}
	if p.Kind != config.KindOllama {
		return s
	}
	if old != nil && old.provider.SameModels(p) {
		s.watcher = old.watcher
	} else {
		s.watcher = ollama.Watch(ollama.New(p))
	}
	s.gpu = f.tuned(modelName{provider: p.Name}, admit.Limits{Concurrency: p.Concurrency, Queue: *p.Queue})
	return s
}

// A Transport carries the calls to one provider.
type Transport interface {
	http.RoundTripper
	CloseIdleConnections()
}

// Network returns a provider's transport over the real network.
func Network(p *config.Provider) Transport {
	if p.Local() {
		return ollama.Transport(p)
	}
	connect := p.Timeouts.Connect.Std()
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connect}).DialContext,
		TLSHandshakeTimeout: 2 * connect,
		ForceAttemptHTTP2:   true,
		// Without pings, every call would hang on one connection that died in silence.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     90 * time.Second,
		DisableCompression:  true,
	}
}

// inventory returns what Ollama last said it has; nil if nothing is known.
func (s *server) inventory() *ollama.Inventory {
	if s.watcher == nil {
		return nil
	}
	return s.watcher.Current()
}

// url adds an escaped path, which may have a query, to the base URL.
func (s *server) url(path, query string) *url.URL {
	u := *s.provider.URL
	if query == "" {
		path, query, _ = strings.Cut(path, "?")
	}
	escaped := u.EscapedPath() + path
	u.Path, u.RawPath, u.RawQuery = escaped, "", query
	if plain, err := url.PathUnescape(escaped); err == nil && plain != escaped {
		u.Path, u.RawPath = plain, escaped
	}
	return &u
}

// scrub takes the key out of a provider's words.
func (s *server) scrub(text string) string {
	if key := string(s.provider.Key); key != "" {
		return strings.ReplaceAll(text, key, "[redacted]")
	}
	return text
}

// Package routes says which of the vendors' formats is served at which path.
package routes

import (
	"io"
	"net/http"

	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/console"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/responses"
)

// Mount adds every vendor route to the server.
func Mount(srv *server.Server, p *pipeline.Pipeline) {
	g := dialect.Gateway{Guard: srv.Guard, Gate: srv.Gate, Pipeline: p}
	for path, endpoint := range map[string]dialect.Endpoint{
		"/v1/chat/completions":      openai.Chat{},
		"/v1/embeddings":            openai.Embeddings{},
		"/v1/responses":             responses.Endpoint{},
		"/v1/messages":              anthropic.Messages{},
		"/v1/messages/count_tokens": anthropic.CountTokens{},
		"/api/chat":                 ollama.Chat{},
		"/api/generate":             ollama.Generate{},
		"/api/embed":                ollama.Embed{},
	} {
		srv.Handle("POST "+path, g.Endpoint(endpoint))
	}
	srv.Handle("GET /v1/models", g.Handler(modelListFormat, cataloged(p, catalog.list)))
	srv.Handle("GET /v1/models/{name...}", g.Handler(modelListFormat, cataloged(p, catalog.get)))
	srv.Handle("GET /api/tags", g.Handler(ollamaFormat, cataloged(p, catalog.tags)))
	srv.Handle("POST /api/show", g.Handler(ollamaFormat, cataloged(p, catalog.show)))
	srv.Handle("GET /api/version", g.Handler(ollamaFormat, func(x *dialect.Exchange) *llm.Error {
		ollama.WriteVersion(&x.Encoder)
		x.Reply()
		return nil
	}))
	// Ollama's clients check for a server here.
	srv.HandleOpen("GET /{$}", console.OrElse(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "Signalbox is running\n")
	}))
}

// fromAnthropic tells apart the two vendors that list their models at one path.
func fromAnthropic(r *http.Request) bool { return r.Header.Get("Anthropic-Version") != "" }

func modelListFormat(r *http.Request) dialect.ErrorWriter {
	if fromAnthropic(r) {
		return anthropic.Messages{}
	}
	return openai.Errors{}
}

func ollamaFormat(*http.Request) dialect.ErrorWriter { return ollama.Errors{} }

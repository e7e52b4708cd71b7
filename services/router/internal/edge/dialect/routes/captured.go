package routes

import (
	"net/http"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/responses"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// ReadCaptured reads a request body whose route is not known, in the format that
// understands the most of it. If none can read it, the error is the first format's.
func ReadCaptured(body []byte) (*llm.Request, *llm.Error) {
	var best *llm.Request
	var first *llm.Error
	for _, endpoint := range []dialect.Endpoint{openai.Chat{}, anthropic.Messages{}, ollama.Chat{}, responses.Endpoint{}, ollama.Generate{}} {
		doc, req := new(jsondoc.Doc), new(llm.Request)
		if err := doc.ParseRequest(body); err != nil {
			return nil, dialect.Invalid(err)
		}
		endpoint.Read(doc.Root(), http.Header{}, req)
		switch err := doc.Err(); {
		case err != nil && first == nil:
			first = dialect.Invalid(err)
		case err == nil && len(req.Messages) > 0 && (best == nil || misread(req) < misread(best)):
			best = req
		}
	}
	if best == nil {
		return nil, first
	}
	return best, nil
}

func misread(req *llm.Request) int {
	n := len(req.Source.Unmapped)
	if req.Source.Untranslatable != "" || req.Source.Opaque {
		n += 100
	}
	return n
}

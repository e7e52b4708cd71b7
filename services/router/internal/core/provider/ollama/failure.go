package ollama

import (
	"net/http"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Classify implements [provider.Codec].
func (Codec) Classify(status int, body []byte) *llm.Failure {
	var doc jsondoc.Doc
	if doc.Parse(body) != nil || !doc.Root().Get("error").Present() {
		return provider.Unexplained(status, body)
	}
	return failureOf(status, doc.Root().Get("error"))
}

// failureOf goes by the words, because Ollama has no codes and gives some of the
// caller's faults a 500. The status is zero for an error inside a 200.
func failureOf(status int, cause jsondoc.Value) *llm.Failure {
	f := &llm.Failure{Class: provider.ClassifyStatus(status), Status: status, Message: string(cause.Raw())}
	if cause.Kind() == jsondoc.String {
		f.Message = cause.Str()
	}
	message := strings.ToLower(f.Message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case f.Class != llm.BadRequest && f.Class != llm.Unavailable:
	case says("exceeds the context length", "exceeds maximum context length", "exceeds the available context",
		"exceed_context_size", "context size has been exceeded", "longer than the context length"):
		f.Class = llm.ContextOverflow
	case says("does not support thinking", "think value"):
		// The server did not say beforehand what the model can do. It answers without think.
		f.Class, f.StaleThinking = llm.BadRequest, true
	case status == http.StatusNotImplemented, says("does not support", "required for image input", "image input is not supported"):
		f.Class = llm.Unsupported
	case says("invalid format", "invalid json schema", "must be of type", "image: unknown format", "exceeds embedding length"):
		f.Class = llm.BadRequest
	case says("error parsing tool call"):
		f.Class = llm.Malformed
	}
	return f
}

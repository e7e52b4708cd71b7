package anthropic

import (
	"strings"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

type errorWriter struct{}

// WriteError implements [dialect.ErrorWriter].
func (errorWriter) WriteError(e *jx.Encoder, err *llm.Error, requestID string) {
	// Overflow has no code of its own. Agents look for these words, and then compact.
	const tooLong = "prompt is too long"
	message := err.Message
	if err.Code == llm.CodeContextLength && !strings.HasPrefix(message, tooLong) {
		message = tooLong + ": " + message
	}
	e.ObjStart()
	str(e, "type", "error")
	e.FieldStart("error")
	e.ObjStart()
	str(e, "type", errorType(err.Code))
	text(e, "message", message)
	e.ObjEnd()
	strOrNull(e, "request_id", requestID)
	e.ObjEnd()
}

func errorType(code llm.Code) string {
	switch code {
	case llm.CodeInternal:
		return "api_error"
	case llm.CodeUnauthenticated:
		return "authentication_error"
	case llm.CodeForbidden:
		return "permission_error"
	case llm.CodeModelNotFound, llm.CodeNotFound:
		return "not_found_error"
	case llm.CodeTooLarge:
		return "request_too_large"
	case llm.CodeRateLimited:
		return "rate_limit_error"
	case llm.CodeUnavailable:
		return "overloaded_error"
	default:
		return "invalid_request_error"
	}
}

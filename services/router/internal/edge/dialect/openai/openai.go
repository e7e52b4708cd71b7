// Package openai reads and writes OpenAI's Chat Completions, Embeddings and model list.
//
// It also reads and writes what the Responses API and Ollama's have in common with them.
// Fields that only other servers know, such as vLLM's, are let through: a provider of
// this format gets them, and for any other they are named as dropped.
package openai

import (
	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// Errors is the [dialect.ErrorWriter] of all of OpenAI's routes.
type Errors struct{}

// WriteError implements [dialect.ErrorWriter]. The request's id has no place in the body.
func (Errors) WriteError(e *jx.Encoder, err *llm.Error, _ string) {
	e.ObjStart()
	e.FieldStart("error")
	WriteErrorObject(e, err)
	e.ObjEnd()
}

// WriteErrorObject writes the value of an error member.
func WriteErrorObject(e *jx.Encoder, err *llm.Error) {
	e.ObjStart()
	Field(e, "message", err.Message)
	Field(e, "type", errorType(err.Code))
	e.FieldStart("param")
	if err.Param == "" {
		e.Null()
	} else {
		e.Str(err.Param)
	}
	Field(e, "code", ErrorCode(err.Code))
	e.ObjEnd()
}

func errorType(code llm.Code) string {
	switch code {
	case llm.CodeInternal, llm.CodeUnavailable:
		return "server_error"
	case llm.CodeRateLimited:
		return "rate_limit_error"
	case llm.CodeForbidden:
		return "permission_error"
	}
	return "invalid_request_error"
}

// ErrorCode returns OpenAI's word for a code, where it has one.
func ErrorCode(code llm.Code) string {
	return [...]string{
		llm.CodeInternal:        "server_error",
		llm.CodeInvalid:         "invalid_request",
		llm.CodeContextLength:   "context_length_exceeded",
		llm.CodeUnsupported:     "unsupported_parameter",
		llm.CodeUnauthenticated: "invalid_api_key",
		llm.CodeForbidden:       "permission_denied",
		llm.CodeModelNotFound:   "model_not_found",
		llm.CodeNotFound:        "not_found",
		llm.CodeTooLarge:        "request_too_large",
		llm.CodeNoTarget:        "no_permitted_model",
		llm.CodeRateLimited:     "rate_limit_exceeded",
		llm.CodeUnavailable:     "service_unavailable",
	}[code]
}

// Field writes a member whose value is a string.
func Field(e *jx.Encoder, name, value string) {
	e.FieldStart(name)
	e.Str(value)
}

// Count writes a member whose value is a whole number.
func Count[N int | int64](e *jx.Encoder, name string, value N) {
	e.FieldStart(name)
	e.Int64(int64(value))
}

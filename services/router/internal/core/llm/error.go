package llm

import (
	"fmt"
	"net/http"
	"time"
)

// Code is the kind of an [Error]. Each edge has its own word for it.
type Code uint8

// The codes.
const (
	CodeInternal Code = iota
	CodeInvalid
	CodeContextLength
	CodeUnsupported // no target can take the request's tools, images or the like
	CodeUnauthenticated
	CodeForbidden
	CodeModelNotFound
	CodeNotFound
	CodeTooLarge
	CodeNoTarget // the policy leaves none, so waiting cannot help
	CodeRateLimited
	CodeUnavailable
)

// HTTPStatus returns the status that every dialect gives the code.
func (c Code) HTTPStatus() int {
	return [...]int{
		CodeInternal:        http.StatusInternalServerError,
		CodeInvalid:         http.StatusBadRequest,
		CodeContextLength:   http.StatusBadRequest,
		CodeUnsupported:     http.StatusBadRequest,
		CodeUnauthenticated: http.StatusUnauthorized,
		CodeForbidden:       http.StatusForbidden,
		CodeModelNotFound:   http.StatusNotFound,
		CodeNotFound:        http.StatusNotFound,
		CodeTooLarge:        http.StatusRequestEntityTooLarge,
		CodeNoTarget:        http.StatusUnprocessableEntity,
		CodeRateLimited:     http.StatusTooManyRequests,
		CodeUnavailable:     http.StatusServiceUnavailable,
	}[c]
}

// An Error is what a caller is told. It never holds a provider's key.
type Error struct {
	Code    Code
	Message string
	// Param is the field at fault, if there is one.
	Param      string
	RetryAfter time.Duration
}

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

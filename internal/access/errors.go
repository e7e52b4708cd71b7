package access

import (
	"errors"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// An Error is a refusal. Its text is for the caller, and quotes nothing they sent.
type Error struct {
	code    codes.Code
	message string
}

// The refusals with status 401, or Unauthenticated.
var (
	ErrMissingKey = &Error{codes.Unauthenticated, `an API key is needed; send it as "Authorization: Bearer KEY" or "x-api-key: KEY"`}
	ErrInvalidKey = &Error{codes.Unauthenticated, "the API key is not valid"}
	ErrExpiredKey = &Error{codes.Unauthenticated, "the API key has expired; ask an admin for a new one"}
	ErrRevokedKey = &Error{codes.Unauthenticated, "the API key was revoked; ask an admin for a new one"}
	ErrNotPeer    = &Error{codes.Unauthenticated, "the service secret is missing or wrong; give every Signalbox program the same SIGNALBOX_SERVICE_SECRET"}
)

// The refusals with status 403, or PermissionDenied.
var (
	ErrForeignHost   = &Error{codes.PermissionDenied, "without API keys, Signalbox answers only as localhost or a loopback address; use one, or create a key"}
	ErrForeignOrigin = &Error{codes.PermissionDenied, "without API keys, Signalbox does not answer pages from another origin; create a key"}
	ErrNotAdmin      = &Error{codes.PermissionDenied, "this needs an admin's API key"}
	ErrPeersOnly     = &Error{codes.PermissionDenied, "this method is only for Signalbox's own services"}
)

// ErrUnknownKeys has status 503, or Unavailable.
var ErrUnknownKeys = &Error{codes.Unavailable, "API keys cannot be checked, because the tokens service is not reachable; try again shortly"}

func (e *Error) Error() string { return e.message }

// GRPCStatus lets a gRPC handler return the error as it is.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.code, e.message) }

// HTTPStatus returns 401, 403 or 503 for a refusal, and 500 for any other error.
func HTTPStatus(err error) int {
	refusal, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return http.StatusInternalServerError
	case refusal.code == codes.Unauthenticated:
		return http.StatusUnauthorized
	case refusal.code == codes.PermissionDenied:
		return http.StatusForbidden
	}
	return http.StatusServiceUnavailable
}

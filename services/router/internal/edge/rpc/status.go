package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

var statusCodes = [...]codes.Code{
	llm.CodeInternal:        codes.Internal,
	llm.CodeInvalid:         codes.InvalidArgument,
	llm.CodeContextLength:   codes.InvalidArgument,
	llm.CodeUnsupported:     codes.InvalidArgument,
	llm.CodeUnauthenticated: codes.Unauthenticated,
	llm.CodeForbidden:       codes.PermissionDenied,
	llm.CodeModelNotFound:   codes.NotFound,
	llm.CodeNotFound:        codes.NotFound,
	llm.CodeTooLarge:        codes.InvalidArgument,
	llm.CodeNoTarget:        codes.FailedPrecondition,
	llm.CodeRateLimited:     codes.ResourceExhausted,
	llm.CodeUnavailable:     codes.Unavailable,
}

func invalid(field, problem string) *llm.Error {
	return &llm.Error{Code: llm.CodeInvalid, Param: field, Message: field + ": " + problem}
}

func toStatus(ctx context.Context, err *llm.Error) error {
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	if err.RetryAfter > 0 {
		_ = grpc.SetTrailer(ctx, metadata.Pairs(header.RetryAfter, header.Seconds(err.RetryAfter))) // it fails only when the caller has left
	}
	return status.Error(statusCodes[err.Code], valid(err.Message))
}

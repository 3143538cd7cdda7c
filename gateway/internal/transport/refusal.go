package transport

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"runtime/debug"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

var (
	errRestarting = wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the server is restarting; subscribe again")
	errCancelled  = wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the request was cancelled")
	errExpired    = wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "the token has expired")
	errInternal   = wire.Refuse(http.StatusInternalServerError, wire.CodeInternal, "internal error")
)

func badRequest(format string, args ...any) *wire.Refusal {
	return wire.Refuse(http.StatusBadRequest, wire.CodeBadRequest, format, args...)
}

func exceeded(status int, what, setting string, limit any) *wire.Refusal {
	return &wire.Refusal{Status: status, Errors: gqlerror.List{limits.Exceeded(what, setting, limit)}}
}

// refusalOf returns what a client may be told of err.
func (s *Server) refusalOf(ctx context.Context, err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return refusal
	}
	if ctx.Err() != nil {
		return interruption(ctx)
	}
	s.options.Log.ErrorContext(ctx, "an operation failed", "error", err)
	return errInternal
}

// interruption says why ctx ended.
func interruption(ctx context.Context) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](context.Cause(ctx)); ok {
		return refusal
	}
	return errCancelled
}

// rescue, when deferred, turns an engine's panic into the failure of one operation.
func (s *Server) rescue(ctx context.Context, refusal **wire.Refusal) {
	if value := recover(); value != nil {
		s.options.Log.ErrorContext(ctx, "an operation panicked", "panic", value, "stack", string(debug.Stack()))
		*refusal = errInternal
	}
}

func codeOf(refusal *wire.Refusal) string {
	if len(refusal.Errors) == 0 {
		return ""
	}
	code, _ := refusal.Errors[0].Extensions["code"].(string)
	return code
}

// retryable reports whether a stream that ended so may succeed when the client opens it again.
func retryable(refusal *wire.Refusal) bool {
	code := codeOf(refusal)
	return code == wire.CodeUnavailable || code == wire.CodeUnauthenticated
}

// errorList returns the refusal's errors as a JSON array that is never empty.
func errorList(refusal *wire.Refusal) []byte {
	list, err := json.Marshal(refusal.Errors)
	if err != nil || len(refusal.Errors) == 0 {
		return errorList(errInternal)
	}
	return list
}

func errorResponse(refusal *wire.Refusal) []byte {
	return enclose(`{"errors":`, errorList(refusal), "}")
}

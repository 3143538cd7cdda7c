package wire

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/gqlerror"
)

// Values of extensions.code in top-level errors.
const (
	CodeParseFailed      = "GRAPHQL_PARSE_FAILED"
	CodeValidationFailed = "GRAPHQL_VALIDATION_FAILED"
	CodeBadUserInput     = "BAD_USER_INPUT"
	CodeBadRequest       = "BAD_REQUEST"
	CodeUnauthenticated  = "UNAUTHENTICATED"
	CodeForbidden        = "FORBIDDEN"
	CodeLimitExceeded    = "LIMIT_EXCEEDED"
	CodeReadOnly         = "READ_ONLY"
	// CodeUnavailable marks an outage: the same request may succeed later.
	CodeUnavailable = "UNAVAILABLE"
	CodeInternal    = "INTERNAL"
)

// Refusal is an answer with errors and no data: a request that was not run, or a stream that
// cannot go on.
type Refusal struct {
	// Status is the HTTP status to answer with. Zero means a plain GraphQL request error, whose
	// status depends on the media type that the client accepts.
	Status int
	Errors gqlerror.List
}

// Refuse returns a refusal with one coded error.
func Refuse(status int, code, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Errors: gqlerror.List{{
		Message:    fmt.Sprintf(format, args...),
		Extensions: map[string]any{"code": code},
	}}}
}

func (r *Refusal) Error() string {
	if len(r.Errors) == 0 {
		return "the request was refused"
	}
	return r.Errors[0].Message
}

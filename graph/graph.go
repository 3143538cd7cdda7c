// Package graph is the vocabulary that the subgraphs share: scalars, enums, connections, coded
// errors and the caller. Its folder also holds the shared SDL, the composed supergraph and the
// client schema.
package graph

import (
	"fmt"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Error is a top-level error whose message is fit for clients. Any other error is logged and
// masked.
type Error struct {
	// Code becomes extensions.code.
	Code    string
	Message string
	// Argument names the argument at fault, if one is.
	Argument string
	// Cause is logged, and never shown.
	Cause error
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// BadArgument is the error for a malformed argument of a query.
func BadArgument(name, format string, args ...any) error {
	return &Error{
		Code:     wire.CodeBadUserInput,
		Message:  fmt.Sprintf("argument %q ", name) + fmt.Sprintf(format, args...),
		Argument: name,
	}
}

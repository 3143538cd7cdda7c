package upstream

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// unavailable is the error for an outage. Its text must hold no address.
func (c *client) unavailable(format string, args ...any) *wire.Refusal {
	refusal := wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "subgraph %q %s", c.Name, fmt.Sprintf(format, args...))
	refusal.Errors[0].Extensions["service"] = c.Name
	return refusal
}

// late is the error for a call that was cancelled, or that ran out of the subgraph's time or the
// operation's.
func (c *client) late(ctx context.Context) *wire.Refusal {
	if cause, ok := errors.AsType[*wire.Refusal](context.Cause(ctx)); ok && len(cause.Errors) > 0 {
		if cause.Errors[0].Extensions["service"] == c.Name {
			return cause
		}
		return c.relay(cause.Status, cause.Errors)
	}
	if ctx.Err() != nil {
		return c.unavailable("had not answered when the request was cancelled")
	}
	return c.timedOut()
}

func (c *client) timedOut() *wire.Refusal {
	return c.unavailable("did not answer within %v (setting subgraphs.%s.timeout, or subgraph_defaults.timeout)", c.Timeout, c.Name)
}

func (c *client) tooLarge() *wire.Refusal {
	return c.relay(0, gqlerror.List{limits.Exceeded("the response's size", "response_bytes", c.ResponseBytes)})
}

// relay passes on the errors with which a subgraph refused a whole call. Their locations and paths
// are dropped, being those of a document that the client has not seen.
func (c *client) relay(status int, list gqlerror.List) *wire.Refusal {
	refusal := &wire.Refusal{Status: status}
	add := func(message string, given map[string]any) {
		extensions := map[string]any{"code": codeFor(status)}
		maps.Copy(extensions, given)
		extensions["service"] = c.Name
		refusal.Errors = append(refusal.Errors, &gqlerror.Error{Message: message, Extensions: extensions})
	}
	for _, err := range list {
		if err != nil && err.Message != "" {
			add(fmt.Sprintf("subgraph %q: %s", c.Name, err.Message), err.Extensions)
		}
	}
	if len(refusal.Errors) == 0 {
		add(fmt.Sprintf("subgraph %q refused the request with HTTP %d", c.Name, status), nil)
	}
	return refusal
}

// codeFor is the code of an error that a subgraph sent without one.
func codeFor(status int) string {
	switch status {
	case http.StatusUnauthorized:
		return wire.CodeUnauthenticated
	case http.StatusForbidden:
		return wire.CodeForbidden
	case http.StatusTooManyRequests, http.StatusRequestEntityTooLarge:
		return wire.CodeLimitExceeded
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return wire.CodeUnavailable
	}
	return wire.CodeInternal
}

// withOutcome tells the client of a failed mutation whether it may have been applied.
func withOutcome(refusal *wire.Refusal, sent bool) *wire.Refusal {
	text, outcome := "; the mutation was not sent", "NOT_SENT"
	if sent {
		text, outcome = "; the outcome of the mutation is unknown, and it was not sent again", "UNKNOWN"
	}
	for _, err := range refusal.Errors {
		err.Message += text
		err.Extensions["outcome"] = outcome
	}
	return refusal
}

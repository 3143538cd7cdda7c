// Package execute runs a plan: it fetches from subgraphs, merges what they answer, and writes the
// client's response.
package execute

import (
	"context"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Subgraph carries calls to one subgraph. It is safe for concurrent use, returns promptly once
// ctx ends, and keeps no part of a call or of dst after it returns.
//
// A failure to reach the subgraph is a *wire.Refusal whose errors are ready for the client: they
// name the subgraph, with extensions.code and extensions.service.
type Subgraph interface {
	// Fetch runs a query or a mutation and appends the response body, unchecked, to dst.
	Fetch(ctx context.Context, call *Call, dst []byte) ([]byte, error)
	// Subscribe runs a subscription, with the contract of wire.Operation's Subscribe.
	Subscribe(ctx context.Context, call *Call, emit func(response []byte) error) error
}

// Call is one request to a subgraph.
type Call struct {
	Kind                 ast.Operation
	Query, OperationName string
	// QueryJSON is Query as a JSON string, quotes included.
	QueryJSON []byte
	// Variables is a JSON object, or empty.
	Variables []byte
	// Client is the request on whose behalf the call is made.
	Client *wire.Request
	// Impersonal is set by Fetch, if the subgraph says that of its answer. See wire.Sharer.
	Impersonal bool
}

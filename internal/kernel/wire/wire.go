// Package wire is the seam between what carries GraphQL and what answers it. The gateway and each
// subgraph are an Engine, so one transport serves them all, and the gateway calls a subgraph of
// its own process without a socket.
package wire

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// Request is one GraphQL request. Variables and Extensions are JSON objects, or empty.
type Request struct {
	Query         string
	OperationName string
	Variables     json.RawMessage
	Extensions    json.RawMessage
	// Header holds the client's headers. On a WebSocket, Authorization is the one of connection_init.
	Header http.Header
	// Identity is nil when the transport authenticated nobody.
	Identity *Identity
	// Parts is the format in which the client takes deferred fragments. Unless it is Whole, an
	// Operation that is a Parter must be run as one.
	Parts Parts
}

// Parts is a format of incremental delivery.
type Parts uint8

// The formats: none, deferSpec=20220824 and incrementalSpec=v0.2.
const (
	Whole Parts = iota
	Parts2022
	PartsV02
)

// Parter is an Operation with deferred fragments.
type Parter interface {
	// ExecuteInParts calls emit with each JSON part, which is valid only during the call, and returns emit's error.
	ExecuteInParts(ctx context.Context, emit func(part []byte) error) error
}

// Identity is what a verified token says of its bearer.
type Identity struct {
	Tenant  string
	Subject string
	Roles   []string
	Scopes  []string
	Expires time.Time
	// Claims holds all of the token's, as encoding/json reads them.
	Claims map[string]any
	// Run is the GUID of the run that the token is confined to, or empty. Projects, unless it is nil, confines it to those.
	Run      string
	Projects []string
	// Service is set when the bearer is another service of the deployment, at its background work.
	Service bool
}

// Authenticator verifies the value of an Authorization header. The text of its error is shown to
// the client. It returns a *Refusal when the fault is not the token's, such as an issuer's outage.
type Authenticator func(ctx context.Context, authorization string) (*Identity, error)

// Engine answers GraphQL requests. It is safe for concurrent use.
type Engine interface {
	// Prepare parses and validates a request, and runs nothing. Its error is a *Refusal.
	Prepare(ctx context.Context, request *Request) (Operation, error)
}

// Operation is a request that is ready to run, once.
type Operation interface {
	Kind() ast.Operation
	// Name is empty for an anonymous operation.
	Name() string
	// Execute runs a query or a mutation and appends the JSON response to dst.
	Execute(ctx context.Context, dst []byte) []byte
	// Subscribe runs a subscription and calls emit with each JSON response, in order. The bytes
	// are valid only during the call. It returns nil only when the stream reached its own end;
	// otherwise emit's error, ctx's error, or a *Refusal that tells the client why it stopped.
	Subscribe(ctx context.Context, emit func(response []byte) error) error
}

// Sharer is an Operation that knows whose its answer is.
type Sharer interface {
	// Impersonal reports, after Execute, that any caller with the same tenant, roles and scopes
	// would have got the same response.
	Impersonal() bool
}

package interop

import (
	"encoding/json"
	"testing"

	"github.com/rungraph/rungraph/gateway"
)

// Protocol names a reference client.
type Protocol string

// The npm packages graphql-ws, graphql-sse and @apollo/client.
const (
	WebSocket Protocol = "ws"
	SSE       Protocol = "sse"
	Multipart Protocol = "multipart"
)

// Protocols lists every reference client.
var Protocols = []Protocol{WebSocket, SSE, Multipart}

// Subscription is an operation for a reference client to run.
type Subscription struct {
	// URL starts with http or https, whatever the protocol.
	URL      string   `json:"url"`
	Protocol Protocol `json:"protocol"`
	// Token is sent as a bearer token, if there is one.
	Token         string         `json:"token,omitempty"`
	Query         string         `json:"query"`
	OperationName string         `json:"operationName,omitempty"`
	Variables     map[string]any `json:"variables,omitempty"`
	// Retries is how often graphql-ws and graphql-sse may connect again.
	Retries int `json:"retries,omitempty"`
}

// Event is one thing that a client reports.
type Event struct {
	// Type is "next", "closed" for a WebSocket that closes, or last of all "error" or "complete".
	Type string
	// Payload is the response of "next", or the list of errors of "error".
	Payload json.RawMessage
	// Code is a WebSocket close code or an HTTP status, where there is one.
	Code int
}

// Stream is a running reference client.
type Stream struct{ script *script }

// Subscribe starts a client, which runs until its stream or the test ends.
func Subscribe(t testing.TB, subscription Subscription) *Stream {
	t.Helper()
	return &Stream{start(t, "client.mjs", subscription)}
}

// Next waits for the next event, and fails the test if there is none.
func (s *Stream) Next() Event {
	s.script.t.Helper()
	return read[Event](s.script)
}

// Close ends the client, without a goodbye to the server.
func (s *Stream) Close() { s.script.stop() }

// AuditResult is the result of one audit. Its Status is "ok" when it passed.
type AuditResult struct{ ID, Name, Status, Reason string }

// Audit runs the audits of graphql-http against an endpoint.
func Audit(t testing.TB, url, token string) []AuditResult {
	t.Helper()
	return read[[]AuditResult](start(t, "audit.mjs", map[string]string{"url": url, "token": token}))
}

// ComposeWithGuild returns the supergraph that @theguild/federation-composition makes.
func ComposeWithGuild(t testing.TB, subgraphs []gateway.Subgraph) string {
	t.Helper()
	return read[string](start(t, "compose.mjs", subgraphs))
}

// StartNotes starts a subgraph written with @apollo/subgraph, which adds `notes` to Run.
// It runs until stop is called or the test ends.
func StartNotes(t testing.TB) (notes gateway.Subgraph, stop func()) {
	t.Helper()
	running := start(t, "notes-subgraph.mjs", nil)
	return read[gateway.Subgraph](running), running.stop
}

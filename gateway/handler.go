package gateway

import (
	"context"
	"net/http"

	"github.com/rungraph/rungraph/gateway/internal/transport"
)

// Handler serves one subgraph over the same protocols, and with the same limits, as a Gateway.
type Handler struct {
	server *transport.Server
}

// NewSubgraphHandler returns the GraphQL endpoint of engine. An HTTP request with no Authorization
// header reaches the engine with a nil Identity, so that it can answer `_service` and refuse the
// rest. Trusted documents do not apply, since a gateway sends documents of its own.
func NewSubgraphHandler(engine Engine, options Options) (*Handler, error) {
	options, err := options.checked()
	if err != nil {
		return nil, err
	}
	serving := options.transport("subgraph")
	serving.AllowAnonymous = true
	server, err := transport.New(engine, serving)
	if err != nil {
		return nil, err
	}
	return &Handler{server: server}, nil
}

// ServeHTTP answers GraphQL requests and WebSocket upgrades, on any path.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.server.ServeHTTP(w, r) }

// Shutdown is like that of a Gateway.
func (h *Handler) Shutdown(ctx context.Context) error { return h.server.Shutdown(ctx) }

// Package gateway is an Apollo Federation 2 gateway. Compose makes a supergraph of subgraph schemas,
// and New serves a Federation 2 supergraph over HTTP, graphql-transport-ws, graphql-sse and Apollo's multipart
// subscriptions.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rungraph/rungraph/gateway/internal/claims"
	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/gateway/internal/transport"
	"github.com/rungraph/rungraph/gateway/internal/upstream"
)

// Gateway is the GraphQL endpoint of a supergraph. It is safe for concurrent use.
type Gateway struct {
	options Options
	server  *transport.Server
	current currentEngine

	policies, labels claims.Tests

	mu sync.Mutex
	// remotes outlive a reload, with their connections and breakers.
	remotes map[route]*upstream.Remote
}

type route struct{ name, url string }

// currentEngine gives each request the newest supergraph, which the request then keeps.
type currentEngine struct{ atomic.Pointer[router.Engine] }

func (c *currentEngine) Prepare(ctx context.Context, request *Request) (Operation, error) {
	return c.Load().Prepare(ctx, request)
}

// New returns the gateway of a supergraph, given as SDL. It calls no subgraph until a request does.
func New(supergraph string, options Options) (*Gateway, error) {
	options, err := options.checked()
	if err != nil {
		return nil, err
	}
	if options.Config.ForwardHeaders, err = upstream.Forwardable(options.Config.ForwardHeaders); err != nil {
		return nil, fmt.Errorf("forward_headers: %w", err)
	}
	serving := options.transport("gateway")
	serving.Documents.OnlyTrusted = options.Config.TrustedDocuments.Required
	if serving.Documents.Trusted, err = options.Config.TrustedDocuments.load(); err != nil {
		return nil, err
	}

	g := &Gateway{options: options}
	if g.policies, err = claims.Compile("policies", options.Config.Policies); err != nil {
		return nil, err
	}
	if g.labels, err = claims.Compile("override_labels", options.Config.OverrideLabels); err != nil {
		return nil, err
	}
	names, err := g.load(supergraph)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options.Config.Subgraphs)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("subgraphs.%s: the supergraph has no such subgraph, only %q", name, names)
		}
	}
	if g.server, err = transport.New(&g.current, serving); err != nil {
		return nil, err
	}
	return g, nil
}

// ServeHTTP answers GraphQL requests and WebSocket upgrades, on any path.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.server.ServeHTTP(w, r) }

// Prepare makes the gateway an Engine, for callers in its own process. It trusts the request's Identity.
func (g *Gateway) Prepare(ctx context.Context, request *Request) (Operation, error) {
	return g.current.Prepare(ctx, request)
}

// Reload serves another supergraph from now on. Requests and subscriptions that have begun go on
// with the one they began with. After an error, the old supergraph is still served.
func (g *Gateway) Reload(supergraph string) error {
	_, err := g.load(supergraph)
	return err
}

// ClientSchema returns the SDL of the schema that clients see.
func (g *Gateway) ClientSchema() string { return g.current.Load().ClientSchema() }

// Shutdown ends every stream in a way that clients retry, refuses new ones, and waits for the
// requests in flight. When ctx ends first, it cancels them and returns ctx's error. Call it before
// or beside http.Server's Shutdown, which would wait for the streams; until the listener closes,
// queries and mutations are still answered.
func (g *Gateway) Shutdown(ctx context.Context) error {
	err := g.server.Shutdown(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, remote := range g.remotes {
		remote.Close()
	}
	return err
}

// load puts a supergraph in service, and returns the names of its subgraphs.
func (g *Gateway) load(supergraph string) (names []string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	config := g.options.Config
	remotes := map[route]*upstream.Remote{}
	next, err := router.New(supergraph, router.Options{
		Limits:         config.Limits,
		ForwardHeaders: config.ForwardHeaders,
		ExposePlans:    config.ExposePlans,
		Introspection:  config.Introspection,
		Policies:       g.policies,
		Labels:         g.labels,
		Cost:           config.Cost.settings(),
		Log:            g.options.Log,
		Connect: func(name, url string) (execute.Subgraph, error) {
			names = append(names, name)
			return g.connect(route{name, url}, remotes)
		},
	})
	if err != nil {
		return nil, err
	}
	g.current.Store(next)
	for route, remote := range g.remotes {
		if remotes[route] == nil {
			remote.Close()
		}
	}
	g.remotes = remotes
	return names, nil
}

// connect returns the client of a subgraph, and adds it to remotes if it is one.
func (g *Gateway) connect(to route, remotes map[route]*upstream.Remote) (execute.Subgraph, error) {
	config := g.options.Config
	own := config.Subgraphs[to.name]
	policy := own.or(config.SubgraphDefaults)
	options := upstream.Options{
		Name:            to.name,
		Forward:         config.ForwardHeaders,
		Timeout:         policy.Timeout,
		Retries:         *policy.Retries,
		BreakerFailures: *policy.BreakerFailures,
		BreakerCooldown: policy.BreakerCooldown,
		ResponseBytes:   config.Limits.ResponseBytes,
		Log:             g.options.Log,
	}
	if local := g.options.Local[to.name]; local != nil && own.URL == "" {
		return upstream.NewLocal(local, options), nil
	}
	remote := g.remotes[to]
	if remote == nil {
		var err error
		if remote, err = upstream.NewRemote(cmp.Or(own.URL, to.url), own.WebSocketURL, options); err != nil {
			return nil, fmt.Errorf("%w; correct it in the supergraph, or under subgraphs.%s in the config", err, to.name)
		}
	}
	remotes[to] = remote
	return remote, nil
}

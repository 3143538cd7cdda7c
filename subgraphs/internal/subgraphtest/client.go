package subgraphtest

import (
	"context"
	"errors"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// Client sends operations as one caller. It is safe for concurrent use.
type Client struct {
	engine   wire.Engine
	identity *wire.Identity
	t        testing.TB
}

// As returns a caller's client.
func (g *Subgraph) As(tenant, subject string, roles ...string) Client {
	return Client{g.Engine, &wire.Identity{Tenant: tenant, Subject: subject, Roles: roles}, g.t}
}

// Admin returns the client of a tenant's admin.
func (g *Subgraph) Admin(tenant string) Client { return g.As(tenant, "admin-1", "admin") }

// Anonymous returns a client with no token.
func (g *Subgraph) Anonymous() Client { return Client{engine: g.Engine, t: g.t} }

// In returns the client for use in a subtest.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

func (c Client) prepare(ctx context.Context, query string, variables gqltest.Vars) (wire.Operation, error) {
	return c.engine.Prepare(ctx, &wire.Request{Query: query, Variables: []byte(graph.EncodeJSON(variables)), Identity: c.identity})
}

func refusalJSON(err error) []byte {
	refusal, ok := errors.AsType[*wire.Refusal](err)
	if !ok {
		refusal = wire.Refuse(0, wire.CodeInternal, "%v", err)
	}
	return []byte(graph.EncodeJSON(map[string]any{"errors": refusal.Errors}))
}

// Do runs a query or a mutation.
func (c Client) Do(query string, variables gqltest.Vars) *gqltest.Response {
	c.t.Helper()
	operation, err := c.prepare(c.t.Context(), query, variables)
	if err != nil {
		return gqltest.Parse(c.t, refusalJSON(err))
	}
	return gqltest.Parse(c.t, operation.Execute(c.t.Context(), nil))
}

// Subscribe starts a subscription, which lasts until the test ends.
func (c Client) Subscribe(query string, variables gqltest.Vars) *gqltest.Stream {
	return gqltest.NewStream(c.t, func(ctx context.Context, emit func([]byte) error) {
		operation, err := c.prepare(ctx, query, variables)
		if err == nil {
			err = operation.Subscribe(ctx, emit)
		}
		if err != nil && ctx.Err() == nil {
			_ = emit(refusalJSON(err)) // fails only once the test has ended
		}
	})
}

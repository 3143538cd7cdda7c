// Package engine answers GraphQL requests for one supergraph.
package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/limits"
	"github.com/rungraph/rungraph/internal/wire"
)

// Options configures an Engine.
type Options struct {
	Limits limits.Limits
	// Connect is called once for each subgraph of the supergraph.
	Connect func(name, url string) (execute.Subgraph, error)
	// ExposePlans lets a request ask for its plan and timings in extensions.queryPlan.
	ExposePlans   bool
	Introspection bool
	Log           *slog.Logger
}

// Engine implements wire.Engine. Its supergraph never changes: a reload builds a new Engine.
type Engine struct{}

var errNoPlanner = errors.New("the engine has no planner yet")

// New reads a supergraph and connects to its subgraphs.
func New(supergraphSDL string, options Options) (*Engine, error) { return nil, errNoPlanner }

// ClientSchema returns the SDL that clients see, with descriptions.
func (e *Engine) ClientSchema() string { return "" }

// Prepare implements wire.Engine.
func (e *Engine) Prepare(context.Context, *wire.Request) (wire.Operation, error) {
	return nil, errNoPlanner
}

// Package router answers GraphQL requests for one supergraph.
package router

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"

	"github.com/rungraph/rungraph/gateway/internal/claims"
	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// The caches' sizes, by the estimates of what their entries hold.
const (
	operationCacheBytes = 8 << 20
	planCacheBytes      = 16 << 20
	// plannersKept counts the sides of progressive overrides whose graphs are kept.
	plannersKept = 256
)

// Options configures an Engine.
type Options struct {
	Limits limits.Limits
	// Connect is called once for each subgraph of the supergraph.
	Connect func(name, url string) (execute.Subgraph, error)
	// ForwardHeaders names the headers that those subgraphs pass on.
	ForwardHeaders []string
	// ExposePlans lets a request ask for its plan and timings in extensions.queryPlan.
	ExposePlans   bool
	Introspection bool
	// Policies and Labels decide @policy and the custom labels of @override.
	Policies, Labels claims.Tests
	Cost             Cost
	Log              *slog.Logger
}

// Engine implements wire.Engine. Its supergraph never changes: a reload builds a new Engine.
type Engine struct {
	options Options
	super   *supergraph.Supergraph
	// planners has one for each choice of sides that the progressive overrides tell apart.
	planners *cache.Cache[string, *plan.Planner]
	// only is the one planner of a supergraph without those.
	only       *plan.Planner
	costs      *costs
	executor   *execute.Executor
	operations *cache.Cache[source, *parsed]
	plans      *cache.Cache[planKey, *plan.Plan]
}

// New reads a supergraph and connects to its subgraphs.
func New(supergraphSDL string, options Options) (*Engine, error) {
	super, err := supergraph.Load(supergraphSDL)
	if err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	e := &Engine{options: options, super: super}
	if e.planners = cache.New[string, *plan.Planner](plannersKept); len(super.Percentages)+len(super.Labels) == 0 {
		e.only = plan.New(super, supergraph.Sides{})
	}
	if e.costs, err = newCosts(super, options.Cost); err != nil {
		return nil, err
	}
	for _, name := range super.Policies {
		if options.Policies[name] == nil {
			options.Log.Warn("the supergraph uses a policy that the config's policies do not define, so it denies everyone", "policy", name)
		}
	}
	e.operations = cache.New[source, *parsed](operationCacheBytes)
	e.plans = cache.New[planKey, *plan.Plan](planCacheBytes)
	subgraphs := make([]execute.Subgraph, len(super.Subgraphs))
	for i, subgraph := range super.Subgraphs {
		if subgraphs[i], err = options.Connect(subgraph.Name, subgraph.URL); err != nil {
			return nil, fmt.Errorf("subgraph %s: %w", subgraph.Name, err)
		}
	}
	if e.executor, err = execute.New(super, subgraphs, options.ForwardHeaders, options.Limits, options.Log); err != nil {
		return nil, err
	}
	return e, nil
}

// ClientSchema returns the SDL that clients see, with descriptions.
func (e *Engine) ClientSchema() string { return e.super.ClientSDL }

// planner settles a request's progressive overrides.
func (e *Engine) planner(caller *wire.Identity) (*plan.Planner, error) {
	if e.only != nil {
		return e.only, nil
	}
	sides := supergraph.Sides{Labels: e.options.Labels.Holding(e.super.Labels, caller)}
	draw := rand.Float64() * 100
	// All draws between two percentages are alike, and the lower stands for them.
	for _, share := range e.super.Percentages {
		if share <= draw {
			sides.Draw = share
		}
	}
	return e.planners.GetOrBuild(fmt.Sprint(sides), func() (*plan.Planner, int, error) { return plan.New(e.super, sides), 1, nil })
}

// Package router answers GraphQL requests for one supergraph.
package router

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/cache"
	"github.com/rungraph/rungraph/internal/kernel/limits"
)

// The caches' sizes, by the estimates of what their entries hold.
const (
	operationCacheBytes = 8 << 20
	planCacheBytes      = 16 << 20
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
	Log           *slog.Logger
}

// Engine implements wire.Engine. Its supergraph never changes: a reload builds a new Engine.
type Engine struct {
	options Options
	super   *supergraph.Supergraph
	// planners has one for each range of draws that the progressive overrides tell apart.
	planners   []*plan.Planner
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
	e := &Engine{options: options, super: super}
	for _, draw := range slices.Concat([]int{0}, super.Percentages) {
		e.planners = append(e.planners, plan.New(super, draw))
	}
	e.operations = cache.New[source, *parsed](operationCacheBytes)
	e.plans = cache.New[planKey, *plan.Plan](planCacheBytes)
	subgraphs := make([]execute.Subgraph, len(super.Subgraphs))
	for i, subgraph := range super.Subgraphs {
		if subgraphs[i], err = options.Connect(subgraph.Name, subgraph.URL); err != nil {
			return nil, fmt.Errorf("subgraph %s: %w", subgraph.Name, err)
		}
	}
	if e.executor, err = execute.New(super, subgraphs, options.ForwardHeaders, options.Limits, cmp.Or(options.Log, slog.Default())); err != nil {
		return nil, err
	}
	return e, nil
}

// ClientSchema returns the SDL that clients see, with descriptions.
func (e *Engine) ClientSchema() string { return e.super.ClientSDL }

// drawPlanner settles a request's progressive overrides.
func (e *Engine) drawPlanner() *plan.Planner {
	if len(e.planners) == 1 {
		return e.planners[0]
	}
	passed, _ := slices.BinarySearch(e.super.Percentages, rand.IntN(100)+1)
	return e.planners[passed]
}

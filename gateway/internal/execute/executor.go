package execute

import (
	"context"
	"log/slog"
	"sync"

	"github.com/rungraph/rungraph/gateway/internal/introspect"
	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Executor runs the plans of one supergraph. It is safe for concurrent use.
type Executor struct {
	// subgraphs is indexed as Supergraph.Subgraphs is.
	subgraphs []Subgraph
	// forward names the headers that subgraphs are sent.
	forward   []string
	schema    *introspect.Schema
	limits    limits.Limits
	log       *slog.Logger
	telemetry *telemetry
	runs      sync.Pool
	events    *turns[eventKey]
	fetches   *turns[fetchKey]
}

// New returns an executor that reaches each of the supergraph's subgraphs by the one at its index.
func New(super *supergraph.Supergraph, subgraphs []Subgraph, forward []string, limits limits.Limits, log *slog.Logger) (*Executor, error) {
	telemetry, err := newTelemetry(super.Subgraphs)
	if err != nil {
		return nil, err
	}
	e := &Executor{
		subgraphs: subgraphs, forward: forward, schema: introspect.New(super.Client), limits: limits, log: log, telemetry: telemetry,
		events: newTurns[eventKey](), fetches: newTurns[fetchKey](),
	}
	e.runs.New = func() any { return &run{Executor: e} }
	return e, nil
}

// Request is what one client adds to a plan.
type Request struct {
	Values operation.Values
	Client *wire.Request
	// Explain adds the plan and its timings to the response.
	Explain bool
	// Cost is the value of extensions.cost, or empty.
	Cost string
}

// Execute runs a query or a mutation and appends the JSON response to dst.
func (e *Executor) Execute(ctx context.Context, p *plan.Plan, request Request, dst []byte) []byte {
	r := e.begin(p, request)
	r.readyRoots()
	r.drive(ctx)
	dst = r.respond(dst)
	r.release()
	return dst
}

func (r *run) readyRoots() {
	for _, fetch := range r.plan.Fetches {
		if len(fetch.After) == 0 {
			r.ready = append(r.ready, fetch)
		}
	}
}

func newCall(p *plan.Plan, fetch *plan.Fetch, request Request, variables []byte) Call {
	return Call{
		Kind: fetch.Kind, Query: fetch.Document, QueryJSON: fetch.DocumentJSON, OperationName: p.Name,
		Variables: variables, Client: request.Client,
	}
}

package execute

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/introspect"
	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/limits"
	"github.com/rungraph/rungraph/internal/wire"
)

// Executor runs the plans of one supergraph. It is safe for concurrent use.
type Executor struct {
	// subgraphs is indexed as Supergraph.Subgraphs is.
	subgraphs []Subgraph
	schema    *introspect.Schema
	limits    limits.Limits
	log       *slog.Logger
	telemetry *telemetry
	runs      sync.Pool
}

// New returns an executor that reaches each of the supergraph's subgraphs by the one at its index.
func New(super *supergraph.Supergraph, subgraphs []Subgraph, limits limits.Limits, log *slog.Logger) (*Executor, error) {
	telemetry, err := newTelemetry(super.Subgraphs)
	if err != nil {
		return nil, err
	}
	e := &Executor{subgraphs: subgraphs, schema: introspect.New(super.Client), limits: limits, log: log, telemetry: telemetry}
	e.runs.New = func() any { return &run{Executor: e} }
	return e, nil
}

// Request is what one client adds to a plan.
type Request struct {
	Values operation.Values
	Client *wire.Request
	// Explain adds the plan and its timings to the response.
	Explain bool
}

// Execute runs a query or a mutation and appends the JSON response to dst.
func (e *Executor) Execute(ctx context.Context, p *plan.Plan, request Request, dst []byte) []byte {
	r := e.begin(p, request)
	for _, fetch := range p.Fetches {
		if len(fetch.After) == 0 {
			r.ready = append(r.ready, fetch)
		}
	}
	r.drive(ctx)
	dst = r.respond(dst)
	r.release()
	return dst
}

// Subscribe runs a subscription. Each event is a run of its own, so what it joins from other
// subgraphs is fresh, and the next event waits for it, so their order holds.
func (e *Executor) Subscribe(ctx context.Context, p *plan.Plan, request Request, emit func(response []byte) error) error {
	if len(p.Fetches) == 0 {
		return refuseSubscription(p)
	}
	source := p.Fetches[0]
	stream := newCall(p, source, request, e.sourceVariables(p, request))
	return e.subgraphs[source.Subgraph.Index].Subscribe(ctx, &stream, func(event []byte) error {
		r := e.begin(p, request)
		r.join(ctx, event)
		r.event = r.respond(r.event[:0])
		err := emit(r.event)
		r.release()
		return err
	})
}

func (e *Executor) sourceVariables(p *plan.Plan, request Request) []byte {
	r := e.begin(p, request)
	defer r.release()
	r.prepare(&r.calls[0])
	return append([]byte(nil), r.calls[0].variables...)
}

// join completes one event of the plan's first fetch.
func (r *run) join(ctx context.Context, event []byte) {
	if len(r.plan.Fetches) > 1 && r.limits.Time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.limits.Time)
		defer cancel()
	}
	c := &r.calls[0]
	r.unstarted--
	r.prepare(c)
	c.body, c.started = append(c.body[:0], event...), time.Now()
	r.absorb(ctx, c)
	r.finish(c)
	r.drive(ctx)
}

func refuseSubscription(p *plan.Plan) *wire.Refusal {
	for _, output := range p.Root.Variants[0].Outputs {
		if output.Refusal != nil {
			return &wire.Refusal{Errors: gqlerror.List{output.Refusal}}
		}
	}
	return wire.Refuse(0, wire.CodeBadUserInput, "the subscription selects no field")
}

func newCall(p *plan.Plan, fetch *plan.Fetch, request Request, variables []byte) Call {
	return Call{
		Kind: fetch.Kind, Query: fetch.Document, QueryJSON: fetch.DocumentJSON, OperationName: p.Name,
		Variables: variables, Client: request.Client, ForEvent: p.Fetches[0].Kind == ast.Subscription,
	}
}

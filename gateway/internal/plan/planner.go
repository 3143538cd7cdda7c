package plan

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/limits"
)

// CodeUnplannable is the code of a valid operation that the subgraphs cannot answer between them.
const CodeUnplannable = "QUERY_PLANNING_FAILED"

// Planning may do workPerField units of work for each field that the limits allow. A unit is a
// selection visited or an option weighed; what lives on in the plan weighs more.
const (
	workPerField = 50
	workPerSlot  = 10
	workPerStep  = 100
)

// Planner plans operations for one supergraph. It is immutable.
type Planner struct {
	graph *graph
}

// New builds the graph of a supergraph, for requests on some sides of its progressive overrides.
func New(super *supergraph.Supergraph, sides supergraph.Sides) *Planner {
	g := newGraph(super, sides)
	g.connect()
	return &Planner{graph: g}
}

// Request is everything that a plan depends on.
type Request struct {
	Operation *operation.Operation
	// Values is read only for the operation's switches and strict variables.
	Values operation.Values
	// Caller is read only to test the supergraph's rules.
	Caller supergraph.Caller
	// InParts heeds @defer.
	InParts bool
	Limits  limits.Limits
}

// planning is the state of one call of Plan.
type planning struct {
	*graph
	Request
	collector operation.Collector
	routes    map[routeKey]*route
	steps     []*step
	stages    []*Stage
	// work is what has been spent of the budget. Once err is set, every stage returns early.
	work, budget int
	bytes        int
	err          *gqlerror.Error
}

// Plan returns the same plan for the same request, in time bounded by the limit on fields.
func (pl *Planner) Plan(request Request) (*Plan, *gqlerror.Error) {
	p := &planning{
		graph: pl.graph, Request: request, collector: operation.Collector{Values: request.Values},
		routes: map[routeKey]*route{}, budget: max(request.Limits.Fields, 1000) * workPerField,
	}
	root := p.roots[request.Operation.Operation]
	shape, wanted := p.shape(nil, root.typ, request.Operation.SelectionSet, []*node{root})
	if request.Operation.Operation == ast.Mutation {
		p.sequence(shape, root, wanted)
	} else {
		p.follow(newPlace(shape, root, nil), p.fullRoute(root, wanted, unlimited), nil)
	}
	fetches := p.fetches()
	if p.err != nil {
		return nil, p.err
	}
	return &Plan{
		Kind: request.Operation.Operation, Name: request.Operation.Name, Root: shape, Fetches: fetches, Bytes: p.bytes,
		Deferred: p.collector.Deferred, Contextual: slices.ContainsFunc(fetches, func(f *Fetch) bool { return f.Context != nil }),
	}, nil
}

// sequence plans a mutation. A field is sent only when all that the one before needs is fetched.
func (p *planning) sequence(shape *Shape, root *node, wanted *needs) {
	var (
		at     *place
		stage  []*step
		guards []Output
		barred bool
	)
	for _, output := range shape.Variants[0].Outputs {
		if output.Slot != nil {
			field := wanted.list[slices.IndexFunc(wanted.list, func(n need) bool { return n.slot == output.Slot })]
			route := p.fullRoute(root, newNeeds([]need{field}), unlimited)
			if p.err != nil {
				return
			}
			// The subgraph keeps the order of neighbours that need nothing from anywhere else.
			joins := len(stage) == 1 && stage[0].node == route.picks[0].hop.to && !barred
			if !joins {
				at, stage = newPlace(shape, root, stage), nil
			}
			first := len(p.steps)
			p.follow(at, route, nil)
			if stage = append(stage, p.steps[first:]...); !joins {
				stage[0].guards, guards, barred = guards, nil, false
			}
		}
		if output.Type.NonNull && (output.Slot != nil || output.Refusal != nil) {
			guards, barred = append(guards, output), barred || output.Refusal != nil
		}
	}
}

// spend charges work to the budget, and reports whether planning may go on.
func (p *planning) spend(work int) bool {
	if p.work += work; p.err == nil && p.work+p.collector.Steps > p.budget {
		p.err = limits.Exceeded("the work of planning, counted in fields,", "fields", p.Limits.Fields)
	}
	return p.err == nil
}

func (p *planning) fail(format string, args ...any) {
	if p.err == nil {
		p.err = coded(CodeUnplannable, format, args...)
	}
}

func coded(code, format string, args ...any) *gqlerror.Error {
	return &gqlerror.Error{Message: fmt.Sprintf(format, args...), Extensions: map[string]any{"code": code}}
}

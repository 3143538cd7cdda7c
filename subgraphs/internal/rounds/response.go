// Package rounds stands in gqlgen's generated code for the part of its runtime that walks a query.
// gqlgen starts a goroutine for every list item and link, so that their reads can meet in a batch.
// Here one goroutine does it all, in rounds: a resolver that asks for a row which is not loaded yet
// is set aside, the round's keys are read together, and the resolver runs again.
//
// So a resolver of anything but a mutation may run several times, and must have no effects. It must
// return the error of a load call, and must not change its arguments or load from another goroutine.
package rounds

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

// mostTries ends the rounds of a resolver that keeps asking for more. It then waits for each read.
const mostTries = 8

// Policy is what the engine decides about a response.
type Policy interface {
	// Present turns an error into what the client sees.
	Present(ctx context.Context, err error) *gqlerror.Error
	// BeginMutation may refuse a mutation's field, and otherwise gives it its context.
	BeginMutation(ctx context.Context, field *ast.Field) (context.Context, error)
	// Spend counts work. Once it reports false the response is dropped, and nothing more is resolved.
	Spend(objects, bytes int) bool
}

// Response is the making of one answer, or of one event of a subscription.
type Response struct {
	// Errors are those of its fields.
	Errors gqlerror.List

	policy    Policy
	round     load.Round
	waiting   []waiting
	arguments map[*ast.Field]map[string]any
	// lastTry is set while the next resolver must not be set aside, and dropped once over budget.
	lastTry, dropped bool
	// reported is set when a try hands its miss to gqlgen, as _entities does, and does not return it.
	reported bool
}

// waiting is a field that has been set aside.
type waiting struct {
	ctx     context.Context
	slot    *graphql.Marshaler
	resolve unresolved
	tries   int
}

// Begin returns the context in which generated code makes a response.
func Begin(ctx context.Context, policy Policy, recovered graphql.RecoverFunc) (context.Context, *Response) {
	r := &Response{policy: policy}
	ctx = graphql.WithResponseContext(r.round.In(ctx), func(ctx context.Context, err error) *gqlerror.Error {
		if r.reported = r.round.Missed(); !r.reported {
			r.Errors = append(r.Errors, policy.Present(ctx, err))
			r.spend(0, errorBytes)
		}
		return nil // gqlgen's own list cannot take back the errors of a try
	}, recovered)
	return &place{Context: ctx, response: r}, r
}

// The memory that parts of a response hold, beside their text.
const (
	fieldBytes   = 32
	waitingBytes = 256
	keyBytes     = 512
	errorBytes   = 512
)

func (r *Response) spend(objects, bytes int) {
	r.dropped = !r.policy.Spend(objects, bytes)
}

func (r *Response) try(field waiting) {
	field.tries++
	r.lastTry = field.tries == mostTries
	if *field.slot = field.resolve(field.ctx); *field.slot != setAside {
		return
	}
	*field.slot, r.waiting = graphql.Null, append(r.waiting, field)
	if field.tries == 1 {
		r.spend(0, waitingBytes)
	}
}

// finish runs rounds until no field waits.
func (r *Response) finish() {
	for len(r.waiting) > 0 {
		if r.spend(0, r.round.Keys()*keyBytes); r.dropped {
			return
		}
		r.round.Send()
		fields := r.waiting
		r.waiting = nil
		for _, field := range fields {
			r.try(field)
		}
	}
}

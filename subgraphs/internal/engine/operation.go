package engine

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

type operation struct {
	*engine
	caller  *graph.Caller
	context *graphql.OperationContext
	budget  budget
	// logged keeps an outage to one line an operation, however many fields it fails.
	logged atomic.Bool
	// offers are a Stream's events. Once they end, broken is why its producer stopped early.
	offers chan offer
	broken error
}

func (o *operation) Kind() ast.Operation { return o.context.Operation.Operation }
func (o *operation) Name() string        { return o.context.OperationName }

func (o *operation) begin(ctx context.Context) context.Context {
	return graphql.WithOperationContext(command.WithCaller(ctx, o.caller, o.needs), o.context)
}

// beginResponse gives one response its own loaders, budget and list of errors.
func (o *operation) beginResponse(ctx context.Context) context.Context {
	o.budget.reset(o.env.Limits)
	return graphql.WithResponseContext(o.withLoaders(ctx), o.present, recovered)
}

func (o *operation) withLoaders(ctx context.Context) context.Context {
	return load.With(ctx, o.env.DB.Tenant(o.caller.Tenant).Metered(o.budget.readRow))
}

func (o *operation) Execute(ctx context.Context, dst []byte) []byte {
	if parent := trace.SpanFromContext(ctx); parent.IsRecording() {
		var span trace.Span
		ctx, span = parent.TracerProvider().Tracer("rungraph/subgraph").Start(ctx, "resolve "+o.env.DB.Service())
		defer span.End()
	}
	ctx = o.beginResponse(o.begin(ctx))
	return o.appendResponse(ctx, dst, o.schema.Exec(ctx)(ctx))
}

// resolveField runs around every field.
func (o *operation) resolveField(ctx context.Context, next graphql.Resolver) (result any, err error) {
	if o.budget.exceeded() != nil {
		return graphql.Null, nil // the response is dropped; unwind without an error for each field
	}
	field := graphql.GetFieldContext(ctx)
	if field.Object == "Mutation" {
		if ctx, err = command.Begin(ctx, field.Field.Name, field.Field.ArgumentMap(o.context.Variables)); err != nil {
			return nil, err
		}
		if o.env.DB.Attached() {
			return nil, store.ErrReadOnly
		}
		ctx = o.withLoaders(ctx) // what an earlier mutation loaded is stale now
	}
	result, err = next(ctx)
	if !o.budget.resolved(field.Field, result) {
		return graphql.Null, nil
	}
	return result, err
}

func (o *operation) appendResponse(ctx context.Context, dst []byte, response *graphql.Response) []byte {
	data, errs := response.Data, append(response.Errors, graphql.GetErrors(ctx)...)
	if exceeded := o.budget.exceeded(); exceeded != nil {
		data, errs = nil, gqlerror.List{exceeded}
	}
	dst = append(dst, '{')
	if len(errs) > 0 {
		text, _ := json.Marshal(errs) // holds only strings and numbers
		dst = append(append(append(dst, `"errors":`...), text...), ',')
	}
	if len(data) == 0 {
		data = json.RawMessage("null")
	}
	return append(append(append(dst, `"data":`...), data...), '}')
}

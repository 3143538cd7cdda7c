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
	"github.com/rungraph/rungraph/internal/kernel/memory"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rounds"
)

type operation struct {
	*engine
	caller  *graph.Caller
	context *graphql.OperationContext
	// ended is set if the caller is the token of a run that has ended.
	ended *ended.Run
	// logged keeps an outage to one line an operation, however many fields it fails.
	logged     atomic.Bool
	impersonal bool
	// offers are a Stream's events. Once they end, broken is why its producer stopped early.
	offers chan offer
	broken error
}

func (o *operation) Kind() ast.Operation { return o.context.Operation.Operation }
func (o *operation) Name() string        { return o.context.OperationName }

type operationKey struct{}

func operationOf(ctx context.Context) *operation { return ctx.Value(operationKey{}).(*operation) }

func (o *operation) begin(ctx context.Context) context.Context {
	ctx = context.WithValue(ctx, operationKey{}, o)
	return graphql.WithOperationContext(command.WithCaller(ctx, o.caller, o.rules()), o.context)
}

// scope is the rows that the caller can see.
func (o *operation) scope() store.Scope {
	return o.env.DB.Tenant(o.caller.Tenant).Within(o.caller.Reach)
}

func (o *operation) Execute(ctx context.Context, dst []byte) []byte {
	if parent := trace.SpanFromContext(ctx); parent.IsRecording() {
		var span trace.Span
		ctx, span = parent.TracerProvider().Tracer("rungraph/subgraph").Start(ctx, "resolve "+o.env.DB.Service())
		defer span.End()
	}
	ctx, r := o.beginResponse(o.begin(ctx))
	defer r.cancel()
	data := o.schema.Exec(ctx)(ctx).Data
	o.impersonal = r.flawless() && command.Consultations(ctx) == 0
	return r.appendTo(dst, data)
}

// Impersonal implements wire.Sharer.
func (o *operation) Impersonal() bool { return o.impersonal }

// response is one answer or event of an operation, with its own loaders, budget and errors.
type response struct {
	*operation
	*rounds.Response
	budget
}

// beginResponse returns the response's context, which the caller ends with its cancel.
func (o *operation) beginResponse(ctx context.Context) (context.Context, *response) {
	r := &response{operation: o, budget: budget{limits: o.env.Limits}}
	ctx, r.cancel = context.WithCancel(ctx)
	account, waiting := memory.Of(ctx), ctx
	r.use = func(bytes int) *gqlerror.Error { return account.Use(waiting, bytes) }
	ctx, r.Response = rounds.Begin(r.withLoaders(ctx), r, recovered)
	return ctx, r
}

func (r *response) withLoaders(ctx context.Context) context.Context {
	return load.With(ctx, r.scope().Metered(r.readRow))
}

// BeginMutation checks the caller's roles.
func (r *response) BeginMutation(ctx context.Context, field *ast.Field) (context.Context, error) {
	ctx, err := command.Begin(ctx, field.Name, field.ArgumentMap(r.context.Variables))
	if err != nil {
		return nil, err
	}
	if r.env.DB.Attached() {
		return nil, store.ErrReadOnly
	}
	return r.withLoaders(ctx), nil // what an earlier mutation loaded is stale now
}

func (r *response) flawless() bool { return len(r.Errors) == 0 && r.exceeded() == nil }

func (r *response) appendTo(dst, data []byte) []byte {
	errs := r.Errors
	if exceeded := r.exceeded(); exceeded != nil {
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

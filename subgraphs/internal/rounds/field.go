package rounds

import (
	"context"
	"errors"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/graph"
)

// setAside is the value of a field whose resolver must run again.
var setAside graphql.Marshaler = new(graphql.Array)

// errSwallowed exposes, on its first use, a resolver that would pass off a failed read as an answer.
var errSwallowed = errors.New("the resolver dropped the error of a load call")

type (
	describer = func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error)
	resolver  = func(context.Context) (any, error)
)

// Field stands for graphql.ResolveField. The schema has no directive that runs, so middleware is nil.
func Field[T any](ctx context.Context, _ *graphql.OperationContext, field graphql.CollectedField, describe describer, resolve resolver,
	middleware func(context.Context, graphql.Resolver) graphql.Resolver,
	marshal func(context.Context, ast.SelectionSet, T) graphql.Marshaler, _, _ bool,
) graphql.Marshaler {
	if middleware != nil {
		panic("rounds: a directive of " + field.Name + " needs skip_runtime")
	}
	return resolveField(ctx, field, describe, resolve, func(ctx context.Context, value any) graphql.Marshaler {
		return marshal(ctx, field.Selections, value.(T))
	})
}

func resolveField(ctx context.Context, field graphql.CollectedField, describe describer, resolve resolver, marshal func(context.Context, any) graphql.Marshaler) (result graphql.Marshaler) {
	at := within(ctx, field.Field, 0)
	at.selections = field.Selections
	r := at.response
	isMutation := at.parent.parent == nil && field.ObjectDefinition.Name == "Mutation"
	mayWait := isMutation || r.lastTry
	r.lastTry = false
	if r.dropped || !r.readArguments(ctx, field, describe) {
		return graphql.Null
	}
	defer func() {
		if cause := recover(); cause != nil {
			r.round.End()
			result = fail(at, graphql.Recover(at, cause))
		}
	}()
	if isMutation {
		begun, err := r.policy.BeginMutation(at.Context, field.Field)
		if err != nil {
			return fail(at, err)
		}
		at.Context = begun
		defer r.finish() // before the next mutation changes what this one's answer reads
	}

	errorsBefore := len(r.Errors)
	if !mayWait {
		r.reported = false
		r.round.Begin()
	}
	value, err := resolve(at)
	switch complete := r.round.End(); {
	case !complete && err == nil && !r.reported:
		return fail(at, errSwallowed)
	case !complete:
		r.Errors = r.Errors[:errorsBefore]
		return setAside
	case err != nil:
		return fail(at, err)
	case value == nil && field.Definition.Type.NonNull:
		return fail(at, fmt.Errorf("%s resolved to null", field.Name))
	case value == nil:
		return graphql.Null
	}
	if bytes := textBytes(value); bytes > 0 {
		r.spend(0, bytes)
	}
	return marshal(at, value)
}

// readArguments parses a field's arguments once, however many objects have the field. gqlgen has
// reported the error if it fails.
func (r *Response) readArguments(ctx context.Context, field graphql.CollectedField, describe describer) bool {
	if len(field.Definition.Arguments) == 0 || (r.arguments[field.Field] != nil && field.ObjectDefinition.Kind == ast.Object) {
		return true
	}
	described, err := describe(ctx, field)
	if err != nil {
		return false
	}
	if r.arguments == nil {
		r.arguments = map[*ast.Field]map[string]any{}
	}
	r.arguments[field.Field] = described.Args
	return true
}

func fail(at *place, err error) graphql.Marshaler {
	graphql.AddError(at, graphql.AddFieldLocationToError(at, err))
	return graphql.Null
}

// textBytes is the size of a value that can be long.
func textBytes(value any) (bytes int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case graph.JSON:
		return len(value)
	case *string:
		return length(value)
	case *graph.JSON:
		return length(value)
	case []string:
		for _, item := range value {
			bytes += fieldBytes + len(item)
		}
	}
	return bytes
}

func length[S ~string](text *S) int {
	if text == nil {
		return 0
	}
	return len(*text)
}

// List stands for graphql.MarshalSliceConcurrently.
func List(ctx context.Context, length int, _ int64, _ bool, marshal func(context.Context, int) graphql.Marshaler) graphql.Array {
	items, r := make(graphql.Array, length), responseOf(ctx)
	for i := range items {
		if items[i] = graphql.Null; !r.dropped {
			items[i] = marshal(within(ctx, nil, i), i)
		}
	}
	return items
}

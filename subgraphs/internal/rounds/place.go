package rounds

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// place is the context of one field or list item. It makes gqlgen's much larger FieldContext only
// for code that asks: a resolver with arguments, or an error that needs its path.
type place struct {
	context.Context
	response *Response
	parent   *place
	// field is nil for a list item, which has an index, and for the root.
	field *ast.Field
	// selections are the field's, with those of the fields that merge with it.
	selections ast.SelectionSet
	index      int
	described  *graphql.FieldContext
}

type placeKey struct{}

// fieldContextKey is gqlgen's own, which it does not export.
var fieldContextKey = func() any {
	var asked keyRecorder
	graphql.GetFieldContext(&asked)
	return asked.key
}()

type keyRecorder struct {
	context.Context
	key any
}

func (k *keyRecorder) Value(key any) any {
	k.key = key
	return nil
}

func (p *place) Value(key any) any {
	switch key {
	case placeKey{}:
		return p
	case fieldContextKey:
		return p.describe()
	}
	return p.Context.Value(key)
}

func (p *place) describe() *graphql.FieldContext {
	if p.described != nil || p.parent == nil {
		return p.described
	}
	p.described = &graphql.FieldContext{Parent: p.parent.describe()}
	if p.field == nil {
		p.described.Index = &p.index
	} else {
		p.described.Field, p.described.Args = graphql.CollectedField{Field: p.field, Selections: p.selections}, p.response.arguments[p.field]
	}
	return p.described
}

// within returns a new place inside the one that ctx is at.
func within(ctx context.Context, field *ast.Field, index int) *place {
	parent, direct := ctx.(*place)
	if direct {
		ctx = parent.Context // which keeps the search for a value short, however deep the query
	} else {
		parent = ctx.Value(placeKey{}).(*place)
	}
	return &place{Context: ctx, response: parent.response, parent: parent, field: field, index: index}
}

// Under returns the context of a subscription's event, in which the path of an error begins with the
// subscription's field.
func Under(ctx context.Context, field *ast.Field) context.Context { return within(ctx, field, 0) }

func responseOf(ctx context.Context) *Response { return ctx.Value(placeKey{}).(*place).response }

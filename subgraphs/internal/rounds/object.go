package rounds

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Object stands for graphql.FieldSet, and has the members that generated code uses.
type Object struct {
	Values []graphql.Marshaler
	// Invalids counts the fields that are null and must not be, of those that cannot be set aside.
	Invalids uint32

	fields   []graphql.CollectedField
	response *Response
}

// NewObject stands for graphql.NewFieldSet.
func NewObject(fields []graphql.CollectedField) *Object {
	return &Object{fields: fields, Values: make([]graphql.Marshaler, len(fields))}
}

// NoDeferring stands for graphql.NewDeferredGroup: a field under @defer comes with the rest.
func NoDeferring(context.Context) graphql.DeferredGroup { return graphql.DeferredGroup{} }

// unresolved holds a field's slot until Dispatch.
type unresolved func(context.Context) graphql.Marshaler

func (unresolved) MarshalGQL(io.Writer) { panic("rounds: an object was not dispatched") }

// ResolveConcurrently takes a field that may be set aside.
func (o *Object) ResolveConcurrently(_ *graphql.OperationContext, _ *graphql.DeferredGroup, i int, _, _ bool, resolve func(context.Context) graphql.Marshaler) {
	o.Values[i] = unresolved(resolve)
}

// ResolveRootConcurrently is ResolveConcurrently for a field of Query.
func (o *Object) ResolveRootConcurrently(_ context.Context, _ *graphql.OperationContext, i int, _, _ bool, resolve func(context.Context) graphql.Marshaler) {
	o.Values[i] = unresolved(resolve)
}

// Dispatch counts the object, and gives each field that may be set aside its first try.
func (o *Object) Dispatch(ctx context.Context) {
	o.response = responseOf(ctx)
	size := 0
	for i := range o.fields {
		size += fieldBytes + len(o.fields[i].Alias)
	}
	o.response.spend(1, size)
	for i, value := range o.Values {
		if resolve, ok := value.(unresolved); ok {
			o.response.try(waiting{ctx: ctx, slot: &o.Values[i], resolve: resolve})
		}
	}
}

// MarshalGQL is called on the outermost object. It resolves what is left, and writes it all.
func (o *Object) MarshalGQL(w io.Writer) {
	if o.response.finish(); !o.response.dropped {
		write(w.(*bytes.Buffer), o, nil)
	}
}

// write reports false if it wrote null. It bubbles the nulls of fields that were set aside, which
// generated code has not seen.
func write(out *bytes.Buffer, value graphql.Marshaler, of *ast.Type) bool {
	start := out.Len()
	var whole bool
	switch value := value.(type) {
	case *Object:
		whole = value.writeFields(out)
	case graphql.Array:
		whole = writeItems(out, value, of.Elem)
	default:
		value.MarshalGQL(out)
		return value != graphql.Null
	}
	if !whole {
		out.Truncate(start)
		out.WriteString("null")
	}
	return whole
}

func (o *Object) writeFields(out *bytes.Buffer) bool {
	out.WriteByte('{')
	for i := range o.fields {
		field := o.fields[i].Field
		// gqlgen does not merge a union's __typename with its member's.
		if field.Name == "__typename" && slices.ContainsFunc(o.fields[:i], func(f graphql.CollectedField) bool { return f.Alias == field.Alias }) {
			continue
		}
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteByte('"')
		out.WriteString(field.Alias) // a name needs no escaping
		out.WriteString(`":`)
		if !write(out, o.Values[i], field.Definition.Type) && field.Definition.Type.NonNull {
			return false
		}
	}
	out.WriteByte('}')
	return true
}

func writeItems(out *bytes.Buffer, items graphql.Array, of *ast.Type) bool {
	out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		if !write(out, item, of) && of.NonNull {
			return false
		}
	}
	out.WriteByte(']')
	return true
}

package fedtest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// resolver supplies an executor's data. A value is nil, a scalar, an *object, an error or a []any.
type resolver interface {
	typeOf(o *object) string
	resolve(o *object, field string, arguments map[string]any) (any, error)
}

// executor follows the specification's algorithms in the plainest way, and shares no code with
// the gateway. It never cancels a field, so it finds every error that any executor may report.
type executor struct {
	schema    *ast.Schema
	resolver  resolver
	variables map[string]any
	errors    gqlerror.List
}

func respond(schema *ast.Schema, r resolver, query string, variables []byte) ([]byte, error) {
	document, invalid := gqlparser.LoadQueryWithRules(schema, query, nil)
	if len(invalid) > 0 {
		return nil, invalid
	}
	e := &executor{schema: schema, resolver: r, variables: map[string]any{}}
	if len(variables) > 0 {
		if err := json.Unmarshal(variables, &e.variables); err != nil {
			return nil, err
		}
	}
	operation := document.Operations[0]
	for _, variable := range operation.VariableDefinitions {
		switch _, given := e.variables[variable.Variable]; {
		case !given && variable.DefaultValue != nil:
			value, err := variable.DefaultValue.Value(nil)
			if err != nil {
				return nil, err
			}
			e.variables[variable.Variable] = value
		case !given && variable.Type.NonNull:
			return nil, fmt.Errorf("$%s is missing", variable.Variable)
		}
	}
	root := map[ast.Operation]*ast.Definition{ast.Query: schema.Query, ast.Mutation: schema.Mutation, ast.Subscription: schema.Subscription}[operation.Operation]
	return json.Marshal(struct {
		Data   json.RawMessage `json:"data"`
		Errors gqlerror.List   `json:"errors,omitempty"`
	}{e.object(&object{typename: root.Name}, operation.SelectionSet, nil), e.errors})
}

func applies(schema *ast.Schema, condition, typename string) bool {
	return condition == "" || slices.Contains(concreteTypes(schema, condition), typename)
}

func (e *executor) included(directives ast.DirectiveList) bool {
	skip, include := directives.ForName("skip"), directives.ForName("include")
	return (skip == nil || skip.ArgumentMap(e.variables)["if"] != true) && (include == nil || include.ArgumentMap(e.variables)["if"] == true)
}

func (e *executor) collect(groups [][]*ast.Field, set ast.SelectionSet, typename string) [][]*ast.Field {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if !e.included(selection.Directives) {
				continue
			}
			if i := slices.IndexFunc(groups, func(group []*ast.Field) bool { return group[0].Alias == selection.Alias }); i >= 0 {
				groups[i] = append(groups[i], selection)
			} else {
				groups = append(groups, []*ast.Field{selection})
			}
		case *ast.InlineFragment:
			if e.included(selection.Directives) && applies(e.schema, selection.TypeCondition, typename) {
				groups = e.collect(groups, selection.SelectionSet, typename)
			}
		case *ast.FragmentSpread:
			if e.included(selection.Directives) && applies(e.schema, selection.Definition.TypeCondition, typename) {
				groups = e.collect(groups, selection.Definition.SelectionSet, typename)
			}
		}
	}
	return groups
}

// object returns nil if a non-null field is null.
func (e *executor) object(o *object, set ast.SelectionSet, path ast.Path) json.RawMessage {
	typename := e.resolver.typeOf(o)
	out, whole := []byte("{"), true
	for i, group := range e.collect(nil, set, typename) {
		if !whole && e.schema.Types[typename] == e.schema.Mutation {
			break
		}
		if i > 0 {
			out = append(out, ',')
		}
		member := e.field(o, typename, group, append(slices.Clone(path), ast.PathName(group[0].Alias)))
		out, whole = fmt.Appendf(out, "%q:%s", group[0].Alias, member), whole && member != nil
	}
	if !whole {
		return nil
	}
	return append(out, '}')
}

func (e *executor) field(o *object, typename string, group []*ast.Field, path ast.Path) json.RawMessage {
	if group[0].Name == "__typename" {
		return fmt.Appendf(nil, "%q", typename)
	}
	var below ast.SelectionSet
	for _, field := range group {
		below = append(below, field.SelectionSet...)
	}
	value, err := e.resolver.resolve(o, group[0].Name, group[0].ArgumentMap(e.variables))
	if err != nil {
		value = err
	}
	return e.complete(e.schema.Types[typename].Fields.ForName(group[0].Name).Type, value, below, path)
}

// complete returns nil if a null must go to the parent.
func (e *executor) complete(t *ast.Type, value any, set ast.SelectionSet, path ast.Path) (out json.RawMessage) {
	switch value := value.(type) {
	case nil:
	case error:
		e.errors = append(e.errors, &gqlerror.Error{Message: value.Error(), Path: path})
	case *object:
		out = e.object(value, set, path)
	case []any:
		out = e.list(t.Elem, value, set, path)
	case string:
		out = fmt.Appendf(nil, "%q", value)
	default:
		out = fmt.Append(nil, value)
	}
	if out == nil && !t.NonNull {
		return []byte("null")
	}
	return out
}

func (e *executor) list(t *ast.Type, items []any, set ast.SelectionSet, path ast.Path) json.RawMessage {
	out, whole := []byte("["), true
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		member := e.complete(t, item, set, append(slices.Clone(path), ast.PathIndex(i)))
		out, whole = append(out, member...), whole && member != nil
	}
	if !whole {
		return nil
	}
	return append(out, ']')
}

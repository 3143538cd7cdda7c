package compose

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// directiveUse checks the argument types of a Federation directive.
func directiveUse(d declaration, directive *ast.Directive, r *report) {
	name := shortName(directive.Name)
	definition := federationDirectives().ForName(directive.Name)
	for _, arg := range directive.Arguments {
		if want := definition.Arguments.ForName(arg.Name); want != nil && !conforms(arg.Value, want.Type) {
			r.at("INVALID_GRAPHQL", d, "@%s(%s:) is %s. Give it a value of type %s.", name, arg.Name, arg.Value, want.Type)
		}
	}
}

// conforms knows the types that federation.graphql uses: String, Int, Boolean and lists.
func conforms(value *ast.Value, typ *ast.Type) bool {
	switch {
	case value.Kind == ast.NullValue:
		return !typ.NonNull
	case typ.Elem != nil:
		return every(items(value), func(item *ast.Value) bool { return conforms(item, typ.Elem) })
	case typ.NamedType == "Int":
		_, err := strconv.ParseInt(value.Raw, 10, 32)
		return value.Kind == ast.IntValue && err == nil
	case typ.NamedType == "Boolean":
		return value.Kind == ast.BooleanValue
	}
	return isString(value)
}

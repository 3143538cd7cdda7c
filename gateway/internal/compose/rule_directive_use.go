package compose

import "github.com/vektah/gqlparser/v2/ast"

// directiveUse refuses a Federation directive that the gateway cannot honour, and checks the argument types of the others.
func directiveUse(d declaration, directive *ast.Directive, r *report) {
	name := shortName(directive.Name)
	definition := federationDirectives().ForName(directive.Name)
	if definition == nil {
		r.at("UNSUPPORTED_FEATURE", d, "the gateway cannot honour @%s. Remove it, and do its work in the subgraph.", name)
		return
	}
	for _, arg := range directive.Arguments {
		if want := definition.Arguments.ForName(arg.Name); want != nil && !conforms(arg.Value, want.Type) {
			r.at("INVALID_GRAPHQL", d, "@%s(%s:) is %s. Give it a value of type %s.", name, arg.Name, arg.Value, want.Type)
		}
	}
}

// conforms knows the types that federation.graphql uses: String, Boolean and lists.
func conforms(value *ast.Value, typ *ast.Type) bool {
	switch {
	case value.Kind == ast.NullValue:
		return !typ.NonNull
	case typ.Elem != nil:
		return every(items(value), func(item *ast.Value) bool { return conforms(item, typ.Elem) })
	case typ.NamedType == "Boolean":
		return value.Kind == ast.BooleanValue
	}
	return isString(value)
}

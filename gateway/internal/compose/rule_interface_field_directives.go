package compose

import "github.com/vektah/gqlparser/v2/ast"

// interfaceFieldDirectives rejects directives about resolving on an interface's fields, which nothing resolves.
func interfaceFieldDirectives(s *subgraph, r *report) {
	if s.federation == nil {
		return
	}
	misplaced := []struct{ directive, code string }{
		{dirExternal, "EXTERNAL_ON_INTERFACE"},
		{dirRequires, "REQUIRES_UNSUPPORTED_ON_INTERFACE"},
		{dirProvides, "PROVIDES_UNSUPPORTED_ON_INTERFACE"},
		{dirOverride, "OVERRIDE_ON_INTERFACE"},
		{dirShareable, "INVALID_SHAREABLE_USE"},
	}
	for _, f := range s.fields() {
		for _, m := range misplaced {
			if f.parent.kind == ast.Interface && f.has(m.directive) {
				r.at(m.code, f.declaration, "@%s has no meaning on an interface's field. Move it to the implementations.", shortName(m.directive))
			}
		}
	}
}

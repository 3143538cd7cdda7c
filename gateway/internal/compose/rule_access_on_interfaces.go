package compose

import "github.com/vektah/gqlparser/v2/ast"

// noAccessOnInterfaces rejects access rules that a client could pass by, through a fragment on an implementation.
func noAccessOnInterfaces(s *subgraph, r *report) {
	for _, t := range s.types {
		if t.mergedKind() != ast.Interface {
			continue
		}
		places := []declaration{t.declaration}
		if !t.isInterfaceObject() {
			places = append(places, declarations(t.fields)...)
		}
		for _, directive := range []string{dirAuthenticated, dirRequiresScopes, dirPolicy} {
			for _, d := range marked(places, directive) {
				r.at("AUTH_REQUIREMENTS_APPLIED_ON_INTERFACE", d, "@%s cannot guard an interface. Put it on each implementation.", shortName(directive))
			}
		}
	}
}

package compose

import "github.com/vektah/gqlparser/v2/ast"

// knownTypes reports every undefined type, where gqlparser would stop at the first.
func knownTypes(s *subgraph, doc *ast.SchemaDocument, r *report) {
	defined := map[string]bool{queryType: true}
	for _, block := range append(blocks(doc), prelude().Definitions...) {
		defined[block.Name] = true
	}
	s.walk(doc, func(d declaration) {
		if d.typ != nil && !defined[d.typ.Name()] {
			r.at("INVALID_GRAPHQL", d, "the type %s is not defined. A subgraph must define every type that it uses; for an entity, its key is enough.", d.typ.Name())
		}
	})
}

// knownDirective checks the use of a directive that is not Federation's.
func knownDirective(doc *ast.SchemaDocument, d declaration, name string, r *report) {
	if doc.Directives.ForName(name) != nil || prelude().Directives.ForName(name) != nil {
		return
	}
	minor, isFederation := introducedIn[name]
	switch {
	case !isFederation:
		r.at("INVALID_GRAPHQL", d, "@%s is not defined. Add its definition to the subgraph's schema.", name)
	case d.subgraph.federation == nil:
		r.at("INVALID_GRAPHQL", d, `@%s needs Federation 2. Add: extend schema @link(url: "%s/v2.%d", import: ["@key", "@%s"]).`, name, federationSpec, minor, name)
	default:
		r.at("INVALID_GRAPHQL", d, `@%s is not imported. Add "@%s" to the imports of the Federation @link.`, name, name)
	}
}

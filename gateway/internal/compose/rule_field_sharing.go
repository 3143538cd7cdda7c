package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// fieldSharing requires that every subgraph which resolves a field agrees to others doing so.
func fieldSharing(g *supergraph, r *report) {
	const code = "INVALID_FIELD_SHARING"
	for _, t := range g.types {
		for _, f := range t.fields {
			resolvers := filter(slices.Concat(f.locals, f.lent), func(local *localField) bool {
				return local.parent.kind == ast.Object && (local.resolves() || local.provided)
			})
			exclusive := filter(resolvers, func(local *localField) bool { return !local.shareable && !local.provided })
			switch {
			case len(f.locals) == 0:
			case t.name == subscriptionType && (len(resolvers) > 1 || len(exclusive) < len(resolvers)):
				r.across(code, declarations(resolvers), "a subscription's events come from one subgraph. Define it once, without @shareable.")
			case len(resolvers) > 1 && len(exclusive) > 0:
				r.across(code, declarations(resolvers), "several subgraphs resolve it, but it is not @shareable in %s. Mark it @shareable there, or keep it in one subgraph.",
					quoteNames(each(exclusive, func(local *localField) *subgraph { return local.subgraph })))
			}
		}
	}
}

package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// inaccessibleMembers requires that hiding leaves no type empty.
func inaccessibleMembers(g *supergraph, r *report) {
	for _, t := range g.types {
		hidden := append(each(t.fields, (*mergedField).isHidden), each(filter(t.members, (*member).isKept), (*member).isHidden)...)
		if t.kind == ast.Union {
			hidden = each(g.objectsOf(t.name), (*mergedType).isHidden)
		}
		if len(hidden) > 0 && !slices.Contains(hidden, false) && !t.isHidden() {
			r.across("ONLY_INACCESSIBLE_CHILDREN", t.places, "all that it holds is @inaccessible. Hide the type too, or show a part of it.")
		}
	}
}

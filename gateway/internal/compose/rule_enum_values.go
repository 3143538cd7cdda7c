package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// enumValues requires that an enum which clients both send and get has the same values everywhere.
func enumValues(g *supergraph, r *report) {
	for _, t := range g.types {
		if t.kind != ast.Enum {
			continue
		}
		for _, value := range t.members {
			if t.usedAsInput && t.usedAsOutput && len(value.missingFrom) > 0 && !value.isHidden() {
				r.across("ENUM_VALUE_MISMATCH", value.places, "%s is both an input and an output, but this value is missing from %s. Add it there, or mark it @inaccessible until then.",
					t.name, quoteNames(value.missingFrom))
			}
		}
		if !slices.ContainsFunc(t.members, (*member).isKept) {
			r.across("EMPTY_MERGED_ENUM_TYPE", t.places, "an input enum keeps only the values that all its subgraphs have, and there are none. Give them one in common, or rename one type.")
		}
	}
}

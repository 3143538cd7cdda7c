package compose

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// inputValues requires that whatever a client may send suits every subgraph that may get it.
func inputValues(g *supergraph, r *report) {
	for _, m := range g.inputs() {
		missing, mistyped, defaults := "REQUIRED_INPUT_FIELD_MISSING_IN_SOME_SUBGRAPH", "FIELD_TYPE_MISMATCH", "INPUT_FIELD_DEFAULT_MISMATCH"
		if strings.HasSuffix(m.places[0].coordinate, ")") {
			missing, mistyped, defaults = "REQUIRED_ARGUMENT_MISSING_IN_SOME_SUBGRAPH", "FIELD_ARGUMENT_TYPE_MISMATCH", "FIELD_ARGUMENT_DEFAULT_MISMATCH"
		}
		if !m.kept {
			if required := filter(m.places, declaration.isRequired); len(required) > 0 {
				r.across(missing, required, "it is required, but missing from %s. Add it there, or make it optional.", quoteNames(m.missingFrom))
			}
			continue
		}
		if _, ok := g.inputType(m.places); !ok {
			r.across(mistyped, m.places, "its type is %s. Make them the same, or one a non-null form of the others.", contrast(m.places, declaration.typeName))
		}
		defaultOf := func(d declaration) string { return canonical(d.defaultValue) }
		withDefault := filter(m.places, func(d declaration) bool { return d.defaultValue != nil })
		if len(union(nil, each(withDefault, defaultOf)...)) > 1 {
			r.across(defaults, withDefault, "its default is %s. Make them the same.", contrast(withDefault, func(d declaration) string { return d.defaultValue.String() }))
		}
	}
	for _, t := range g.types {
		if t.kind == ast.InputObject && !slices.ContainsFunc(t.members, (*member).isKept) {
			r.across("EMPTY_MERGED_INPUT_TYPE", t.places, "an input keeps only the fields that all its subgraphs have, and there are none. Give them one in common, or rename one type.")
		}
	}
}

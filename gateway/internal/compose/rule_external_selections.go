package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// externalSelections requires that @requires and @provides select only what the subgraph lacks.
func externalSelections(s *subgraph, r *report) {
	check := func(f *localField, directive string, set *fieldSet) {
		if set == nil {
			return
		}
		for _, leaf := range s.localLeaves(set.selections) {
			r.at(codeFor(directive, "FIELDS_MISSING_EXTERNAL"), f.declaration,
				"@%s selects %s, which this subgraph resolves itself. Mark that field @external, or do not select it.", shortName(directive), coordinateOf(leaf))
		}
	}
	for _, f := range s.fields() {
		check(f, dirRequires, f.requires)
		check(f, dirProvides, f.provides)
	}
}

// localLeaves returns the leaves of set that are neither external nor below an external field.
func (s *subgraph) localLeaves(set ast.SelectionSet) []*ast.Field {
	var leaves []*ast.Field
	eachField(set, func(field *ast.Field) bool {
		if slices.ContainsFunc(s.targets(field), func(f *localField) bool { return f.external }) {
			return false
		}
		if len(field.SelectionSet) == 0 && field.Name != "__typename" {
			leaves = append(leaves, field)
		}
		return true
	})
	return leaves
}

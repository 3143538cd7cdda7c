package compose

import "github.com/vektah/gqlparser/v2/ast"

// externalUsed requires a reason for each @external field. Federation 1 did not.
func externalUsed(s *subgraph, r *report) {
	if s.federation == nil || s.hasInvalidFieldSet {
		return
	}
	for _, f := range s.fields() {
		if f.external && !f.used && f.parent.kind == ast.Object {
			r.at("EXTERNAL_UNUSED", f.declaration, "it is @external, but no @key, @requires, @provides or interface uses it. Remove the field, or its @external.")
		}
	}
}

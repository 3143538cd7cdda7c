package compose

import "slices"

// requiresKeepsAccess stops a field from revealing, through @requires or @fromContext, data that its caller may not read.
func requiresKeepsAccess(g *supergraph, r *report) {
	for _, s := range g.subgraphs {
		for _, f := range s.fields() {
			var inputs []*localField
			if f.requires != nil {
				inputs = s.selected(f.requires.selections)
			}
			for _, a := range f.contextual {
				inputs = append(inputs, a.reads...)
			}
			for _, required := range inputs {
				if !g.accessTo(f).implies(g.accessTo(required)) {
					r.at("MISSING_TRANSITIVE_AUTH_REQUIREMENTS", f.declaration,
						"it requires %s, which fewer callers may read. Give it that field's @authenticated, @requiresScopes and @policy.", required.coordinate)
				}
			}
		}
	}
}

// accessTo returns the combined rules of a field, its parent and its type.
func (g *supergraph) accessTo(local *localField) access {
	parent := g.typeNamed[local.parent.name]
	places := slices.Concat(parent.places, parent.fieldNamed[local.name].guards())
	if t := g.typeNamed[local.typ.Name()]; t != nil {
		places = append(places, t.places...)
	}
	return accessOf(places)
}

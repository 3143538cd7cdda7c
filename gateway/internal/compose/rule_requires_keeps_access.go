package compose

import "slices"

// requiresKeepsAccess stops a field from revealing, through @requires, data that its caller may not read.
func requiresKeepsAccess(g *supergraph, r *report) {
	for _, s := range g.subgraphs {
		for _, f := range s.fields() {
			if f.requires == nil {
				continue
			}
			granted := g.accessTo(f)
			for _, required := range s.selected(f.requires.selections) {
				if !granted.implies(g.accessTo(required)) {
					r.at("MISSING_TRANSITIVE_AUTH_REQUIREMENTS", f.declaration,
						"it requires %s, which fewer callers may read. Give it that field's @authenticated and @requiresScopes.", required.coordinate)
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

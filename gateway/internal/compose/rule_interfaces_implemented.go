package compose

// interfacesImplemented requires that types still implement their interfaces once both have been merged.
func interfacesImplemented(g *supergraph, r *report) {
	for _, t := range g.types {
		for _, name := range t.interfaces {
			for _, promised := range g.typeNamed[name].fields {
				f := t.fieldNamed[promised.name]
				switch {
				case f == nil:
					r.add("INTERFACE_FIELD_NO_IMPLEM", promised.coordinate, promised.places,
						"the implementation %s, of %s, lacks it. Add the field to %s in some subgraph.", t.name, describePlaces(t.places), t.name)
				case !g.isSubtype(f.typ, promised.typ):
					r.add("INTERFACE_FIELD_IMPLEM_TYPE_MISMATCH", f.coordinate, f.places,
						"its merged type %s does not implement %s: %s. Give it that type in every subgraph.", f.typ, promised.coordinate, promised.typ)
				case f.isHidden() && !t.isHidden() && !promised.isHidden() && !g.typeNamed[name].isHidden():
					r.add("IMPLEMENTED_BY_INACCESSIBLE", f.coordinate, marked(f.places, dirInaccessible),
						"it is @inaccessible, but implements %s, which is not. Hide both, or neither.", promised.coordinate)
				}
			}
		}
	}
}

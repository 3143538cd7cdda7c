package compose

import "slices"

// externalMatches requires that an @external field is a true copy of one that another subgraph resolves.
func externalMatches(g *supergraph, r *report) {
	for _, f := range g.fields() {
		for _, external := range filter(f.locals, func(local *localField) bool { return local.external }) {
			if f.sources[0].external {
				if !g.implementationsResolve(external) {
					r.across("EXTERNAL_MISSING_ON_BASE", f.places, "it is @external everywhere, so nothing resolves it. Add the subgraph that does, or remove one @external.")
				}
				continue
			}
			if external.typeName() != f.typ.String() && (sameTypes(f.places) || !g.isSubtype(external.typ, f.typ)) {
				r.at("EXTERNAL_TYPE_MISMATCH", external.declaration, "it is @external with the type %s, but its type is %s. Make them the same.",
					external.typ, contrast(f.places, declaration.typeName))
			}
			if external.has(dirTag) || external.has(dirInaccessible) {
				r.at("MERGED_DIRECTIVE_APPLICATION_ON_EXTERNAL", external.declaration, "@tag and @inaccessible have no effect on an @external field. Move them to %s.", describePlaces(f.places))
			}
			for _, arg := range filter(f.arguments, (*member).isKept) {
				g.externalArgumentMatches(external, arg, r)
			}
		}
	}
}

// implementationsResolve reports whether a field of an @interfaceObject is resolved on each implementation instead.
func (g *supergraph) implementationsResolve(external *localField) bool {
	return external.parent.isInterfaceObject() && every(g.objectsOf(external.parent.name), func(object *mergedType) bool {
		return !object.fieldNamed[external.name].sources[0].external
	})
}

func (g *supergraph) externalArgumentMatches(external *localField, arg *member, r *report) {
	at := slices.IndexFunc(external.arguments, func(d declaration) bool { return d.name == arg.name })
	if at < 0 {
		r.at("EXTERNAL_ARGUMENT_MISSING", external.declaration, "it is @external and lacks an argument. Add %s: %s.", arg.name, arg.typ)
		return
	}
	copied := external.arguments[at]
	if !g.isSubtype(arg.typ, copied.typ) {
		r.at("EXTERNAL_ARGUMENT_TYPE_MISMATCH", copied, "its type is %s on this @external field. Make it %s.", copied.typ, arg.typ)
	} else if canonical(copied.defaultValue) != canonical(arg.defaultValue) {
		r.at("EXTERNAL_ARGUMENT_DEFAULT_MISMATCH", copied, "its default is %s on this @external field. Make it %s.", canonical(copied.defaultValue), canonical(arg.defaultValue))
	}
}

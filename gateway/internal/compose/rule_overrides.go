package compose

import "slices"

// overrides requires that @override moves a plain field from one subgraph to another. Its source
// may be gone, so that the old field can be removed before the directive is.
func overrides(g *supergraph, r *report) {
	const collision = "OVERRIDE_COLLISION_WITH_ANOTHER_DIRECTIVE"
	for _, f := range g.fields() {
		for _, taker := range filter(f.locals, func(local *localField) bool { return local.has(dirOverride) }) {
			from := taker.overrides()
			isSource := func(local *localField) bool { return local.subgraph.Name == from }
			switch {
			case isSource(taker):
				r.at("OVERRIDE_FROM_SELF_ERROR", taker.declaration, "it overrides its own subgraph. Name the subgraph that had the field.")
				continue
			case taker.external:
				r.at(collision, taker.declaration, "it is both @override and @external. Remove one.")
			case taker.parent.isInterfaceObject() || slices.ContainsFunc(f.lent, isSource):
				r.at(collision, taker.declaration, "@override cannot move a field to or from an @interfaceObject. Share the field with @shareable instead.")
			}
			for _, source := range filter(f.locals, isSource) {
				if source.has(dirOverride) {
					r.at("OVERRIDE_SOURCE_HAS_OVERRIDE", taker.declaration, "it overrides %q, where it has @override too. Keep one @override.", from)
				} else if source.requires != nil || source.provides != nil {
					r.at(collision, taker.declaration, "it overrides %q, where it has @requires or @provides. Remove that directive first.", from)
				}
			}
		}
	}
}

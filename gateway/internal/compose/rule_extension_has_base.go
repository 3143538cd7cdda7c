package compose

// extensionHasBase requires that some subgraph defines each type that others extend.
func extensionHasBase(g *supergraph, r *report) {
	for _, t := range g.types {
		if !isRoot(t.name) && every(t.locals, func(local *localType) bool { return !local.hasBase }) {
			r.across("EXTENSION_WITH_NO_BASE", t.places, "it is extended, but no subgraph defines it. Add the subgraph that does, or make one extension a definition.")
		}
	}
}

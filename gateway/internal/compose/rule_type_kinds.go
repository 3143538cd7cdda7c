package compose

import "strings"

// typeKinds requires that a name is the same kind of type everywhere.
func typeKinds(g *supergraph, r *report) {
	for _, t := range g.types {
		if every(t.locals, func(local *localType) bool { return local.mergedKind() == t.kind }) {
			continue
		}
		kinds := contrast(t.places, func(d declaration) string {
			return strings.ReplaceAll(strings.ToLower(string(d.subgraph.typeNamed[t.name].mergedKind())), "_", " ")
		})
		r.across("TYPE_KIND_MISMATCH", t.places, "its kind is %s. Make them the same, or rename one.", kinds)
	}
}

package compose

// fieldTypes requires that one of a field's types covers the others.
func fieldTypes(g *supergraph, r *report) {
	for _, f := range g.fields() {
		if _, ok := g.outputType(f.places); !ok {
			r.across("FIELD_TYPE_MISMATCH", f.places, "its type is %s. Make them the same, or one a nullable or abstract form of the others.", contrast(f.places, declaration.typeName))
		}
	}
}

package compose

// queryExists requires the one root that GraphQL does.
func queryExists(g *supergraph, r *report) {
	query := g.typeNamed[queryType]
	if len(query.fields) == 0 {
		r.add("NO_QUERIES", queryType, nil, "no subgraph has a query. Add a field to Query.")
	}
	if query.isHidden() {
		r.across("QUERY_ROOT_TYPE_INACCESSIBLE", marked(query.places, dirInaccessible), "the query root cannot be hidden. Move @inaccessible to its fields.")
	}
}

package gateway

import "github.com/rungraph/rungraph/gateway/internal/compose"

// Subgraph is one service of a federated graph.
type Subgraph struct {
	// Name identifies the subgraph in the supergraph, in errors and in @override(from:).
	Name string
	// URL is where a gateway sends the subgraph's operations.
	URL string
	// SDL is a Federation 1 or 2 schema, with or without the definitions that federation adds.
	SDL string
}

// Compose merges subgraphs into standard supergraph SDL, which does not depend on their order.
// Its error lists the problems found, each with its subgraphs, its coordinate and its cure.
func Compose(subgraphs []Subgraph) (string, error) {
	sources := make([]compose.Source, len(subgraphs))
	for i, subgraph := range subgraphs {
		sources[i] = compose.Source(subgraph)
	}
	return compose.Supergraph(sources)
}

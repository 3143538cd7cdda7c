package compose

import "strings"

// subgraphNames requires a distinct name for each of sources, which are sorted.
func subgraphNames(sources []Source, r *report) {
	for i, source := range sources {
		if strings.TrimSpace(source.Name) == "" {
			r.add("INVALID_SUBGRAPH_NAME", "A subgraph", nil, "it has no name. Give it one.")
		} else if i > 0 && sources[i-1].Name == source.Name {
			r.add("INVALID_SUBGRAPH_NAME", "A subgraph", nil, "the name %q is used twice. Give each subgraph its own.", source.Name)
		}
	}
}
